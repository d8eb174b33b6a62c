"""Showing one file with its segments, and the segment that was clicked."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gmil_core.errors import InputError
from gmil_core.media.audio import Recording
from gmil_core.media.listening import Spectrogram, natural_speed, playable, spectrogram
from gmil_core.media.photos import Photo, read_photo, unpack_regions
from gmil_core.media.settings import CutSettings
from gmil_core.plots.photos import DISPLAY_SIDE, annotated_photo
from gmil_core.plots.segments import annotated_rows, annotated_spectrogram
from gmil_core.project.project import Project
from gmil_core.ui.frame import source_of
from gmil_core.ui.widgets import chart, explained, in_address
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.source import Source

WINDOWS_IN_VIEW = 60


def stretch_length_s(settings: CutSettings) -> float:
    """How much of a long recording is shown at once: a whole number of windows."""
    longest_s = 120 * natural_speed(settings.band) ** 1.5
    return settings.window_s * max(1, min(WINDOWS_IN_VIEW, int(longest_s / settings.window_s)))


def path_in(source: Source, name: str) -> Path:
    if (path := source.paths.get(name)) is None:
        raise InputError(f"'{name}' is no longer among the project's files. Put it back, or train again.")
    return path


@lru_cache(maxsize=16)
def _photo(path: Path, modified_ns: int) -> Photo:
    return read_photo(path, DISPLAY_SIDE)


def photo_at(path: Path) -> Photo:
    return _photo(path, path.stat().st_mtime_ns)


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}".removesuffix(".0")


@st.cache_data(max_entries=32, show_spinner=False)
def _picture(
    path: str, modified_ns: int, channel: int, span: tuple[float, float], band: tuple[float, float]
) -> Spectrogram:
    return spectrogram(Recording(Path(path), channel), *span, band)


def _stretch_in_view(segments: pd.DataFrame, duration_s: float, settings: CutSettings) -> tuple[float, float]:
    length = stretch_length_s(settings)
    count = max(1, math.ceil(duration_s / length - 0.25))
    edges = [number * length for number in range(count)] + [duration_s]
    if count == 1:
        return 0.0, duration_s
    marked = (segments.start_s[segments.label == 1] / length + 1e-9).astype(int).clip(upper=count - 1).value_counts()

    def describe(number: str) -> str:
        return f"{clock(edges[int(number)])} to {clock(edges[int(number) + 1])} ({marked.get(int(number), 0)} marked)"

    if "stretch" not in st.query_params and len(marked):
        st.query_params["stretch"] = str(marked.idxmax())
    choices = [str(number) for number in range(count)]
    chosen = int(in_address(st.selectbox, "Stretch of this long recording", "stretch", choices, format_func=describe))
    return edges[chosen], edges[chosen + 1]


def clickable_chart(figure: go.Figure, key: str) -> None:
    """A click puts the segment's number in the page's address."""

    def remember() -> None:
        if points := st.session_state[key].selection.points:
            data = points[0]["customdata"]
            st.query_params["segment"] = str(int(data["0"] if isinstance(data, dict) else data[0]))
            st.session_state["play"] = True

    chart(figure.update_layout(dragmode="zoom"), key=key, on_select=remember, selection_mode="points")


def clicked_segment(segments: pd.DataFrame) -> pd.Series | None:
    number = st.query_params.get("segment", "")
    return segments.iloc[int(number)] if number.isdecimal() and int(number) < len(segments) else None


def show_file(project: Project, one: Annotation, segments: pd.DataFrame) -> None:
    name, settings = one.layout.names[0], one.saved.describer.settings
    key = f"chart/{name}"
    if one.layout.medium == "table":
        clickable_chart(annotated_rows(segments, one.saved.cutoff), key)
        return
    with explained():
        path = path_in(source_of(project), name)
        if one.layout.medium == "photo":
            tint = 0.0 if st.toggle("Hide the tint") else 0.55
            chosen = None if (segment := clicked_segment(segments)) is None else segment.segment
            figure = annotated_photo(photo_at(path), unpack_regions(one.layout.regions[0]), segments, chosen, tint)
            clickable_chart(figure, key)
            return
        start_s, end_s = _stretch_in_view(segments, float(one.layout.extents[0, 0]), settings)
        picture = _picture(str(path), path.stat().st_mtime_ns, settings.channel, (start_s, end_s), settings.band)
        in_view = segments[(segments.end_s > start_s + 1e-6) & (segments.start_s < end_s - 1e-6)]
        clickable_chart(annotated_spectrogram(picture, in_view), f"{key}/{start_s}")
        speed = natural_speed(settings.band)
        st.audio(playable(Recording(path, settings.channel), start_s, end_s, settings.band, speed))


def show_segment(project: Project, one: Annotation, segment: pd.Series) -> None:
    settings, place = one.saved.describer.settings, ""
    if one.layout.medium == "audio":
        place = f": {segment.start_s:.2f} to {segment.end_s:.2f} s"
        place += f", {segment.low_hz / 1000:.1f} to {segment.high_hz / 1000:.1f} kHz" * (
            settings.segments == "syllables"
        )
    checked = "" if pd.isna(segment.verdict) else ", by your verdict"
    st.markdown(f"**Segment {segment.segment}{place}**, {'marked' if segment.label else 'not marked'}{checked}")
    alone, together = st.columns(2)
    alone.metric("Segment alone (probability)", f"{segment.probability:.2f}")
    hint = "The chance once the file's label and its other segments are taken into account."
    together.metric("With the file's label (posterior)", f"{segment.posterior:.2f}", help=hint)
    if one.layout.medium == "audio":
        with explained():
            recording, speed = (
                Recording(path_in(source_of(project), segment.file), settings.channel),
                natural_speed(settings.band),
            )
            clip = playable(recording, segment.start_s, segment.end_s, (segment.low_hz, segment.high_hz), speed)
            st.audio(clip, autoplay=st.session_state.pop("play", False))
            if speed < 1:
                st.caption("Ultrasound is played ten times slower.")
