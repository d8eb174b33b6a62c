"""The Data page's third step: how files are cut, shown on a real one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.media.audio import Recording
from gmil_core.media.describer import with_band
from gmil_core.media.listening import natural_speed, playable, spectrogram
from gmil_core.media.photos import cut_photo, read_photo
from gmil_core.media.settings import (
    BIRDNET_LICENCE,
    FEATURES_OF_MEDIUM,
    HIGHEST_HZ,
    MEDIUM_OF_SEGMENTS,
    PIECES_RANGE,
    WINDOW_RANGE_S,
    CutSettings,
)
from gmil_core.media.syllables import first_syllables
from gmil_core.media.windows import window_boxes, window_count
from gmil_core.plots.photos import photo_preview
from gmil_core.plots.segments import cut_preview
from gmil_core.project.project import Project
from gmil_core.ui.access import typed_path
from gmil_core.ui.viewer import stretch_length_s
from gmil_core.ui.widgets import chart, explained, in_address, md, show_complaint, stored
from gmil_core.workflows.annotation import PLACE_COLUMNS
from gmil_core.workflows.source import Source

AREA = "cut"
FILES_FOR_BAND = 30
CHANNELS = {0: "Mix all", 1: "1 (left)", 2: "2 (right)", 3: "3", 4: "4"}
NAMES = {
    "windows": "Windows of equal length",
    "syllables": "Syllables (boxed calls)",
    "superpixels": "Regions (superpixels)",
    "grid": "A grid",
    "builtin": "Built-in features",
    "birdnet": "BirdNET",
    "dinov2": "DINOv2",
}
Setter = Callable[[str], Callable[[Any], None]]


def _sound_controls(settings: CutSettings, setter: Setter) -> None:
    low, high = settings.band
    if settings.segments == "windows":
        hint = "About the length of one call or song phrase works best."
        limits = {"min_value": WINDOW_RANGE_S[0], "max_value": WINDOW_RANGE_S[1], "step": 0.25}
        stored(st.number_input, "Window length (s)", settings.window_s, setter("window_s"), AREA, help=hint, **limits)
    else:
        hint, limits = "Higher finds fainter calls, and more noise.", {"min_value": 0.0, "max_value": 1.0, "step": 0.05}
        stored(st.slider, "Sensitivity", settings.sensitivity, setter("sensitivity"), AREA, help=hint, **limits)
    limits = {"min_value": 0.0, "max_value": HIGHEST_HZ / 1000, "step": 0.5}
    hint = "Sound outside the band is ignored. For bats, try 15 to 120 kHz."
    set_band, (left, right) = setter("band_hz"), st.columns(2)
    stored(left.number_input, "From (kHz)", low / 1000, lambda khz: set_band((1000 * khz, high)), AREA, **limits)
    stored(
        right.number_input, "To (kHz)", high / 1000, lambda khz: set_band((low, 1000 * khz)), AREA, help=hint, **limits
    )
    names = {"options": list(CHANNELS), "format_func": CHANNELS.get}
    stored(st.selectbox, "Channel", settings.channel, setter("channel"), AREA, **names)


def _feature_controls(project: Project, settings: CutSettings, setter: Setter) -> None:
    offered = {"options": FEATURES_OF_MEDIUM[settings.medium], "format_func": NAMES.get}
    hint = "A pretrained model often tells similar things apart better, but is slower and needs a download."
    stored(st.selectbox, "Describe segments with", settings.features, setter("features"), AREA, help=hint, **offered)
    if settings.features == "builtin":
        return
    if settings.features == "birdnet":
        st.warning(BIRDNET_LICENCE)
    if not find_spec("birdnet" if settings.features == "birdnet" else "transformers"):
        st.error(f"First install it: run `python run.py add {settings.features}`, then start the app again.")

    def save(text: str) -> None:
        project.put("network", str(typed_path(text)) if text.strip() else None)

    label = "BirdNET 2.4 .tflite file" if settings.features == "birdnet" else "DINOv2 folder"
    stored(st.text_input, label, project.get("network") or "", save, AREA, placeholder="Leave empty to download it")


def _photo_preview(path: Path, settings: CutSettings) -> None:
    photo = read_photo(path)
    chart(photo_preview(photo, regions := cut_photo(photo.pixels, settings)))
    st.caption("{:,} × {:,} pixels make {:,} segments.".format(*photo.size, regions.max() + 1))


def _sound_preview(path: Path, settings: CutSettings) -> None:
    recording = Recording(path, settings.channel)
    end_s = min(recording.duration_s, stretch_length_s(settings))
    if settings.segments == "windows":
        count = window_count(recording.duration_s, settings.window_s)
        boxes = window_boxes(
            int(min(count, end_s / settings.window_s + 2)), recording.duration_s, settings, recording.rate
        )
    else:
        boxes = first_syllables(recording, settings, end_s)
    segments = pd.DataFrame(boxes[boxes[:, 0] < end_s], columns=PLACE_COLUMNS["audio"])
    chart(cut_preview(spectrogram(recording, 0, end_s, settings.band), segments))
    shown = (
        f"The first {end_s:g} s of {recording.duration_s:,.0f} s" if end_s < recording.duration_s else f"{end_s:.1f} s"
    )
    st.caption(f"{shown}, recorded at {recording.rate / 1000:g} kHz, make {count_of(len(segments), 'segment')}.")
    st.audio(playable(recording, 0, end_s, settings.band, natural_speed(settings.band)))
    for warning in recording.warnings:
        st.warning(md(warning))


def cut_step(project: Project, source: Source) -> None:
    st.subheader("3. How files are cut into segments", anchor=False)
    if source.table:
        st.caption("Each row of the table is one segment, so there is nothing to set.")
        return
    paths, saved = source.of_medium(source.medium), project.cut_settings(source.medium)
    settings = with_band(saved, list(paths.values())[:: -(-len(paths) // FILES_FOR_BAND)])

    def setter(name: str) -> Callable[[Any], None]:
        return lambda value: project.set_cut_settings(replace(saved, **{name: value}))

    controls, preview = st.columns([1, 3], gap="large")
    with controls:
        ways = [name for name, medium in MEDIUM_OF_SEGMENTS.items() if medium == source.medium]
        stored(st.radio, "Cut into", settings.segments, setter("segments"), AREA, options=ways, format_func=NAMES.get)
        if source.medium == "photo":
            limits = {"min_value": PIECES_RANGE[0], "max_value": PIECES_RANGE[1], "step": 20}
            stored(st.number_input, "Segments in each photo, about", settings.pieces, setter("pieces"), AREA, **limits)
        else:
            _sound_controls(settings, setter)
        _feature_controls(project, settings, setter)
        show_complaint(AREA)
    with preview:
        name = in_address(st.selectbox, "Preview on", "preview", list(paths))
        with explained():
            (_photo_preview if source.medium == "photo" else _sound_preview)(paths[name], settings)
