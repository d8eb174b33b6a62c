"""Showing and playing recordings."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import pandas as pd
import streamlit as st

from gmil_core.disk import file_stamp
from gmil_core.errors import count_of
from gmil_core.media.audio.listening import Spectrogram, natural_speed, playable, spectrogram
from gmil_core.media.audio.recording import Recording
from gmil_core.media.audio.segmenter import SoundSegmenter
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.segments import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.plots.cards import sound_card
from gmil_core.plots.segments import annotated_spectrogram, cut_preview
from gmil_core.ui.media_views.clicks import clickable_chart
from gmil_core.ui.media_views.view import Card, FindFile, MediaView, Viewing
from gmil_core.ui.widgets import chart, in_address, md

WINDOWS_IN_VIEW = 60


def stretch_length_s(settings: CutSettings) -> float:
    """How much of a long recording is shown at once: a whole number of windows."""
    longest_s = 120 * natural_speed(settings.band) ** 1.5
    return settings.window_s * max(1, min(WINDOWS_IN_VIEW, int(longest_s / settings.window_s)))


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}".removesuffix(".0")


@st.cache_data(max_entries=32, show_spinner=False)
def _picture(path: str, stamp: str, channel: int, span: tuple[float, float], band: tuple[float, float]) -> Spectrogram:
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


@lru_cache(maxsize=8)
def _recording(path: Path, channel: int, stamp: str) -> Recording:
    return Recording(path, channel)


class SoundView(MediaView):
    context_label = "Context each side (s)"
    has_sound = True

    def show_file(self, file: FindFile, one: Annotation, table: pd.DataFrame) -> None:
        path = file()
        settings = one.saved.extractor.settings
        start_s, end_s = _stretch_in_view(table, float(one.segments.extents[0, 0]), settings)
        picture = _picture(str(path), file_stamp(path), settings.channel, (start_s, end_s), settings.band)
        in_view = table[(table.end_s > start_s + 1e-6) & (table.start_s < end_s - 1e-6)]
        clickable_chart(annotated_spectrogram(picture, in_view), f"chart/{one.segments.names[0]}/{start_s}")
        speed = natural_speed(settings.band)
        st.audio(playable(Recording(path, settings.channel), start_s, end_s, settings.band, speed))

    def show_cut(self, path: Path, settings: CutSettings) -> None:
        assert isinstance(settings.segmenter, SoundSegmenter)
        recording = Recording(path, settings.channel)
        whole_s = recording.duration_s
        end_s = min(whole_s, stretch_length_s(settings))
        boxes = settings.segmenter.first_boxes(recording, settings, end_s)
        table = pd.DataFrame(boxes, columns=settings.medium.place_columns)
        chart(cut_preview(spectrogram(recording, 0, end_s, settings.band), table))
        shown = f"The first {end_s:g} s of {whole_s:,.0f} s" if end_s < whole_s else f"{end_s:.1f} s"
        st.caption(f"{shown}, recorded at {recording.rate / 1000:g} kHz, make {count_of(len(table), 'segment')}.")
        st.audio(playable(recording, 0, end_s, settings.band, natural_speed(settings.band)))
        for warning in recording.warnings:
            st.warning(md(warning))

    def place_in_words(self, segment: pd.Series, settings: CutSettings) -> str:
        band = "" if settings.segmenter.tiles else f", {segment.low_hz / 1000:.1f} to {segment.high_hz / 1000:.1f} kHz"
        return f": {segment.start_s:.2f} to {segment.end_s:.2f} s{band}"

    def play(self, file: FindFile, segment: pd.Series, settings: CutSettings) -> None:
        recording = Recording(file(), settings.channel)
        speed = natural_speed(settings.band)
        clip = playable(recording, segment.start_s, segment.end_s, (segment.low_hz, segment.high_hz), speed)
        st.audio(clip, autoplay=st.session_state.pop("play", False))
        if speed < 1:
            st.caption("Ultrasound is played ten times slower.")

    def card(self, file: FindFile, one: Segments, number: int, settings: CutSettings, viewing: Viewing) -> Card:
        path = file()
        recording = _recording(path, settings.channel, file_stamp(path))
        natural = natural_speed(settings.band)
        start_s, end_s, low_hz, high_hz = box = one.boxes[number]
        span = (max(0.0, start_s - viewing.context * natural), end_s + viewing.context * natural)
        picture = sound_card(spectrogram(recording, *span, settings.band, viewing.size[0]), box, viewing.size)
        return Card(picture, playable(recording, *span, (low_hz, high_hz), viewing.speed * natural))
