"""Showing and playing recordings."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.disk import file_stamp
from gmil_core.errors import InputError, UnusableFileError, count_of
from gmil_core.media.audio.listening import natural_speed
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.segmenters.base import SoundSegmenter
from gmil_core.media.audio.tiles import Levels, longest_view_s, sound_chunk, tile
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.segments import FileSegments
from gmil_core.ui.media_views.view import FindFile, Json, MediaView, Preview, as_base64, as_jpeg

WINDOWS_IN_VIEW = 60
PREVIEWED_VIEWS = 2
OVERVIEW_BINS = 800
LONGEST_CHUNK_S = 10  # as played


def opening_length_s(settings: CutSettings, duration_s: float) -> float:
    """How much of a recording is shown at first: all, or of a long one a whole number of windows."""
    longest_s = 120 * natural_speed(settings.band) ** 1.5
    length = settings.window_s * max(1, min(WINDOWS_IN_VIEW, int(longest_s / settings.window_s)))
    return duration_s if duration_s <= 1.25 * length else length


@lru_cache(maxsize=256)
def _opened(path: Path, stamp: str, channel: int) -> Recording:
    return Recording(path, channel)


@lru_cache(maxsize=256)
def _levels(recording: Recording, band: tuple[float, float]) -> Levels:
    return Levels.of(recording, band)


def _recording(path: Path, settings: CutSettings) -> Recording:
    return _opened(path, file_stamp(path), settings.channel)


class SoundView(MediaView):
    script = "sound"
    has_pictures = True
    labelling_title = "Label by listening"

    def extent_of(self, file: FindFile, settings: CutSettings) -> tuple[float, float]:
        if not (recording := _recording(file(), settings)).frames:
            raise UnusableFileError("It has a header but no sound.")
        return recording.duration_s, recording.rate

    def describe(self, extent: Array | tuple[float, float] | None, settings: CutSettings) -> Json:
        assert extent is not None
        duration_s, rate = map(float, extent)
        low, high = settings.band
        return {
            "duration": duration_s,
            "highest": rate / 2,
            "band": [low if low < rate / 2 else 0, min(high, rate / 2)],
            "speed": natural_speed(settings.band),
            "longest": longest_view_s(rate),
            "opening": [0, min(opening_length_s(settings, duration_s), longest_view_s(rate))],
        }

    def opened_at(self, described: Json, box: Array | None) -> Json:
        length = described["opening"][1]
        if box is None or box[1] <= length:
            return described
        start = float(np.clip((box[0] + box[1] - length) / 2, 0, described["duration"] - length))
        return described | {"opening": [start, start + length]}

    def piece(self, file: FindFile, want: Json, settings: CutSettings) -> Json:
        recording = _recording(file(), settings)
        start_s, end_s = want["span"]
        is_sound = want["what"] == "sound"
        longest_s = LONGEST_CHUNK_S * want["speed"] if is_sound else 2 * longest_view_s(recording.rate)
        if not 0 < end_s - start_s <= longest_s:
            raise InputError(f"At most {longest_s:g} s can be shown at once. Zoom in, or ask for less context.")
        if is_sound:
            samples = sound_chunk(recording, (start_s, end_s), want["band"], want["speed"])
            peak = max(float(np.abs(samples).max(initial=0)), 1e-9)
            return {"pcm": as_base64((samples * (32767 / peak)).astype("<i2").tobytes()), "peak": peak}
        drawn = tile(recording, (start_s, end_s), want["band"], _levels(recording, settings.band), want.get("fft") or 0)
        return {"jpeg": as_jpeg(drawn.pixels), "span": want["span"], "band": [drawn.low_hz, drawn.high_hz]}

    def preview(self, name: str, path: Path, settings: CutSettings) -> Preview:
        assert isinstance(settings.segmenter, SoundSegmenter)
        recording = Recording(path, settings.channel)
        whole_s = recording.duration_s
        end_s = min(whole_s, PREVIEWED_VIEWS * opening_length_s(settings, whole_s))
        boxes = settings.segmenter.first_boxes(recording, settings, end_s)
        cut = FileSegments(boxes, np.zeros((len(boxes), 0)), (recording.duration_s, recording.rate))
        shown = f"The first {end_s:g} s of {whole_s:,.0f} s" if end_s < whole_s else f"{end_s:.1f} s"
        caption = f"{shown}, recorded at {recording.rate / 1000:g} kHz, make {count_of(len(boxes), 'segment')}."
        return Preview(Segments.of_files(settings.medium, {name: cut}), caption, recording.warnings)

    def in_span(self, one: Segments, span: list[float] | None) -> Array:
        assert span is not None
        return np.flatnonzero((one.boxes[:, 1] > span[0]) & (one.boxes[:, 0] < span[1]))

    def overview(self, one: Segments, posterior: Array, marked: Array, answers: Array) -> Json:
        """The highest score in each bin, whether it has a mark, and its middle time and answer if it has one."""
        edges = one.boxes[:, :2] * (OVERVIEW_BINS / one.extents[0, 0])
        first = np.minimum(edges[:, 0].astype(int), OVERVIEW_BINS - 1)
        last = np.clip(np.ceil(edges[:, 1]).astype(int) - 1, first, OVERVIEW_BINS - 1)
        highest = np.zeros((OVERVIEW_BINS, 2))
        for step in range(int((last - first).max(initial=0)) + 1):
            np.maximum.at(highest, np.minimum(first + step, last), np.column_stack([posterior, marked]))
        answered = np.flatnonzero(answers != UNKNOWN)
        said = {(first[number], answers[number]): float(one.boxes[number, :2].mean()) for number in answered}
        return {
            "posterior": highest[:, 0].round(2).tolist(),
            "marked": highest[:, 1].astype(int).tolist(),
            "answers": [[time, int(answer)] for (_, answer), time in said.items()],
        }

    def box_around(self, boxes: Array) -> list[float]:
        return [float(end(boxes[:, column])) for column, end in enumerate((np.min, np.max, np.min, np.max))]

    def example_in(self, one: Segments, numbers: Array) -> list[float]:
        return self.box_around(one.boxes[numbers])

    def shown_example(self, one: Segments, described: Json, place: tuple[float, ...]) -> Json:
        start, end = place[:2] or described["opening"]
        return {"segments": [], "box": [start, min(end, start + described["longest"]), *described["band"]]}

    def place_in_words(self, place: tuple[float, ...]) -> str:
        return f"{place[0]:.2f} to {place[1]:.2f} s"
