"""Where one file's segments are."""

from __future__ import annotations

from dataclasses import dataclass, field

from gmil_core.bags import Array

MOSTLY = 0.8  # so much of one place must lie within another for an answer to carry over
STRETCH = -1  # as a segment's number: a stretch of a recording, however that is cut


@dataclass(frozen=True)
class FileSegments:
    """One file's segments. A box holds the medium's ``place_columns``.

    The extent is (duration_s, sample rate) for sound, and (width, height) for a photo, whose ``regions`` are packed.
    Windows have ``spectra``, which tell where in the band their sound lies.
    """

    boxes: Array
    features: Array
    extent: tuple[float, float]
    warnings: list[str] = field(default_factory=list)
    regions: Array | None = None
    spectra: Array | None = None


@dataclass(frozen=True)
class SegmentPlace:
    """A segment's number within its file, and where it lay when the file was so cut."""

    number: int
    box: tuple[float, ...] = ()
    outline: bytes | None = None

    @property
    def is_stretch(self) -> bool:
        return self.number == STRETCH and bool(self.box)
