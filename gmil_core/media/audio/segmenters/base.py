"""What the ways of cutting recordings share."""

from __future__ import annotations

from abc import abstractmethod

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.segmenter import Segmenter


def check_segment_count(count: int) -> None:
    if count > limits.SEGMENTS_PER_FILE:
        raise UnusableFileError(
            f"It would make over {limits.SEGMENTS_PER_FILE:,} segments, the limit for one file. "
            "Use longer windows, or split the file."
        )


class SoundSegmenter(Segmenter):
    medium = AUDIO

    @abstractmethod
    def first_boxes(self, recording: Recording, settings: CutOptions, until_s: float) -> Array:
        """The boxes that start before a time, without reading a long recording to its end."""

    @abstractmethod
    def pieces_in_words(self, settings: CutOptions) -> str: ...

    def in_words(self, settings: CutOptions, features: str) -> str:
        low, high = settings.band
        channel = f"channel {settings.channel}" if settings.channel else "channels mixed"
        pieces = self.pieces_in_words(settings)
        return f"Recordings ({low:g}-{high:g} Hz, {channel}) were cut into {pieces}, described by {features}."
