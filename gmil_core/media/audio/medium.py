"""Recordings as a medium."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median_low

from gmil_core import limits
from gmil_core.bags import Array, Layout, positions_within
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.band import band_for_rate
from gmil_core.media.audio.overlap import containing, covered_by, seconds_within
from gmil_core.media.audio.reading.recorder_tags import stamp_in_header
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.reading.triggered import trigger_warning
from gmil_core.media.catalog import embedder_named, segmenter_named
from gmil_core.media.cut_options import DEFAULT_BAND_HZ, CutOptions, Options
from gmil_core.media.medium import HeaderInfo, Medium, Segments, Stamp
from gmil_core.media.segments import SegmentPlace
from gmil_core.media.table.reading import TABLE_SUFFIXES


def usual_rate(paths: Iterable[Path]) -> int | None:
    """The median sample rate of those that can be opened."""
    rates = []
    for path in paths:
        with suppress(UnusableFileError, OSError):
            rates.append(Recording(path).rate)
    return median_low(rates) if rates else None


class Audio(Medium):
    name = "audio"
    noun = "recording"
    default_segments = "windows"
    suffixes = (
        *("wav", "wave", "rf64", "w64", "bwf", "flac", "ogg", "oga", "opus", "mp3", "aif", "aiff", "aifc"),
        *("caf", "au", "m4a", "aac", "wma", "wac", "w4v", "amr"),
    )
    place_columns = ("start_s", "end_s", "low_hz", "high_hz")
    in_sequence = True
    truth_form = "Raven tables, Audacity labels or a CSV of timed events"
    truth_suffixes = TABLE_SUFFIXES

    def settled_by(self, one: Segments, places: Sequence[SegmentPlace], *, present: bool) -> list[Array]:
        return (containing if present else covered_by)(one.boxes, [place.box for place in places])

    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        return seconds_within(one, *place)

    def layout(self, segments: Segments) -> Layout:
        return Layout(1.0 * positions_within(segments.offsets)[:, None])

    def with_defaults(self, settings: Options, paths: Sequence[Path]) -> Options:
        """An open band is the one that suits most of the recordings' sample rate."""
        if settings.band_hz:
            return settings
        rate = usual_rate(paths)
        band = (
            band_for_rate(rate, ultrasound=not embedder_named(settings.features).pretrained)
            if rate
            else DEFAULT_BAND_HZ
        )
        return replace(settings, band_hz=band)

    def stamp(self, path: Path) -> Stamp:
        return stamp_in_header(path)

    def header_info(self, path: Path) -> HeaderInfo:
        recording = Recording(path)
        if not recording.frames and not len(recording.clip(0, 0.01)):
            raise UnusableFileError("It has a header but no sound.")
        return HeaderInfo(warnings=(*recording.warnings, *self.cautions(path)))

    def check_cut(self, path: Path, settings: CutOptions) -> None:
        if "window_s" not in segmenter_named(settings.segments).settings:
            return
        recording = Recording(path)
        longest_s = (limits.SEGMENTS_PER_FILE + 1) * settings.window_s
        if recording.duration_s > longest_s and len(recording.clip(longest_s, longest_s)):  # a header may overstate
            raise UnusableFileError(
                f"It would make {recording.duration_s / settings.window_s:,.0f} segments; "
                f"the limit for one file is {limits.SEGMENTS_PER_FILE:,}. Use longer windows, or split the file."
            )

    def cautions(self, path: Path) -> list[str]:
        return [warning] if (warning := trigger_warning(path)) else []

    def rounded(self, boxes: Array) -> Array:
        return boxes.round(6)

    def file_columns(self, settings: CutOptions) -> dict[str, str]:
        return {"channel": str(settings.channel or "mix")}


AUDIO = Audio()
