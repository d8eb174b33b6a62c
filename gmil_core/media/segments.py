"""Where segments are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gmil_core.bags import Array, offsets_of, rows_of
from gmil_core.media.medium import Medium

MOSTLY = 0.8  # so much of one place must lie within another for an answer to carry over
STRETCH = -1  # as a segment's number: a stretch of a recording, however that is cut


def _stacked(parts: Sequence[Array | None]) -> Array | None:
    known = [part for part in parts if part is not None]
    return np.concatenate(known) if known and len(known) == len(parts) else None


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


@dataclass(frozen=True)
class Segments:
    """The segments of many files, without their features. File ``f`` has the rows ``offsets[f]:offsets[f + 1]``."""

    medium: Medium
    names: list[str]
    offsets: Array
    boxes: Array
    extents: Array
    regions: Sequence[Array] = ()
    spectra: Array | None = None

    @classmethod
    def of_files(cls, medium: Medium, described: Mapping[str, FileSegments]) -> Segments:
        files = described.values()
        return cls(
            medium,
            list(described),
            offsets_of([len(file.boxes) for file in files]),
            np.concatenate([file.boxes for file in files] or [np.zeros((0, len(medium.place_columns)))]),
            np.array([file.extent for file in files]).reshape(-1, 2),
            [file.regions for file in files if file.regions is not None],
            _stacked([file.spectra for file in files]),
        )

    @classmethod
    def joined(cls, parts: Sequence[Segments]) -> Segments:
        return cls(
            parts[0].medium,
            [name for part in parts for name in part.names],
            offsets_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.extents for part in parts]),
            [each for part in parts for each in part.regions],
            _stacked([part.spectra for part in parts]),
        )

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def rows(self, file: int) -> slice:
        return slice(int(self.offsets[file]), int(self.offsets[file + 1]))

    def file_of(self, row: int) -> int:
        return int(np.searchsorted(self.offsets, row, side="right")) - 1

    def place_of(self, row: int) -> SegmentPlace:
        file = self.file_of(row)
        number = row - int(self.offsets[file])
        return SegmentPlace(number, tuple(self.boxes[row].tolist()), self.medium.outline(self.of_file(file), number))

    def take(self, chosen: Array) -> Segments:
        rows = rows_of(self.offsets, chosen)
        return replace(
            self,
            names=[self.names[file] for file in chosen],
            offsets=offsets_of(self.sizes[chosen]),
            boxes=self.boxes[rows],
            extents=self.extents[chosen],
            regions=[self.regions[file] for file in chosen] if self.regions else (),
            spectra=None if self.spectra is None else self.spectra[rows],
        )

    def of_file(self, file: int) -> Segments:
        return self.take(np.array([file]))
