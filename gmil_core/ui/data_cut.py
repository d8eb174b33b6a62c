"""The Data page's third step: how files are cut, shown on a real one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.media.audio import Recording
from gmil_core.media.describer import with_band
from gmil_core.media.listening import natural_speed, playable, spectrogram
from gmil_core.media.settings import HIGHEST_HZ, WINDOW_RANGE_S, CutSettings
from gmil_core.media.windows import window_boxes, window_count
from gmil_core.plots.segments import cut_preview
from gmil_core.project.project import Project
from gmil_core.ui.viewer import stretch_length_s
from gmil_core.ui.widgets import chart, explained, in_address, md, show_complaint, stored
from gmil_core.workflows.annotation import PLACE_COLUMNS
from gmil_core.workflows.source import Source

AREA = "cut"
FILES_FOR_BAND = 30
CHANNELS = {0: "Mix all", 1: "1 (left)", 2: "2 (right)", 3: "3", 4: "4"}
Setter = Callable[[str], Callable[[Any], None]]


def _sound_controls(settings: CutSettings, setter: Setter) -> None:
    low, high = settings.band
    hint = "About the length of one call or song phrase works best."
    limits = {"min_value": WINDOW_RANGE_S[0], "max_value": WINDOW_RANGE_S[1], "step": 0.25}
    stored(st.number_input, "Window length (s)", settings.window_s, setter("window_s"), AREA, help=hint, **limits)
    limits = {"min_value": 0.0, "max_value": HIGHEST_HZ / 1000, "step": 0.5}
    hint = "Sound outside the band is ignored. For bats, try 15 to 120 kHz."
    set_band, (left, right) = setter("band_hz"), st.columns(2)
    stored(left.number_input, "From (kHz)", low / 1000, lambda khz: set_band((1000 * khz, high)), AREA, **limits)
    stored(
        right.number_input, "To (kHz)", high / 1000, lambda khz: set_band((low, 1000 * khz)), AREA, help=hint, **limits
    )
    names = {"options": list(CHANNELS), "format_func": CHANNELS.get}
    stored(st.selectbox, "Channel", settings.channel, setter("channel"), AREA, **names)


def _sound_preview(path: Path, settings: CutSettings) -> None:
    recording = Recording(path, settings.channel)
    count = window_count(recording.duration_s, settings.window_s)
    boxes = window_boxes(count, recording.duration_s, settings, recording.rate)
    end_s = min(recording.duration_s, stretch_length_s(settings))
    segments = pd.DataFrame(boxes[boxes[:, 0] < end_s], columns=PLACE_COLUMNS["audio"])
    chart(cut_preview(spectrogram(recording, 0, end_s, settings.band), segments))
    shown = f" The first {end_s:g} s are shown." if end_s < recording.duration_s else ""
    st.caption(f"{recording.duration_s:,.1f} s at {recording.rate / 1000:g} kHz makes {count:,} segments.{shown}")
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
        _sound_controls(settings, setter)
        show_complaint(AREA)
    with preview:
        name = in_address(st.selectbox, "Preview on", "preview", list(paths))
        with explained():
            _sound_preview(paths[name], settings)
