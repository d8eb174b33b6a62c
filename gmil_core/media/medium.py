"""A medium is recordings, photos or feature tables. It and the segments of its files each refer to the other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from gmil_core.bags import Array, Layout, offsets_of, rows_of
from gmil_core.formats.dates import Moment
from gmil_core.media.cut_options import CutOptions, Options
from gmil_core.media.segments import FileSegments, SegmentPlace


@dataclass(frozen=True)
class Stamp:
    """Where and when a file says that it was made, in the recorder's own clock time.

    A person may have written its ``species`` there. ``guess`` is a detector's.
    """

    site: str = ""
    moment: Moment | None = None
    species: str = ""
    guess: str = ""


@dataclass(frozen=True)
class HeaderInfo:
    """What a file's header shows: why it cannot be used, or what to know of it."""

    fault: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Medium(ABC):
    name: ClassVar[str]
    noun: ClassVar[str]
    default_segments: ClassVar[str]
    # Formats that cannot be read are listed too, so that such files are reported and not passed over.
    suffixes: ClassVar[Sequence[str]] = ()
    place_columns: ClassVar[Sequence[str]] = ()
    in_sequence: ClassVar[bool] = False  # a file's segments follow one another in time
    truth_form: ClassVar[str]
    truth_suffixes: ClassVar[Sequence[str]] = ()

    @abstractmethod
    def settled_by(self, one: Segments, places: Sequence[SegmentPlace], *, present: bool) -> list[Array]:
        """For each of these places in another cut of one file, which segments its answer must also be true of."""

    @abstractmethod
    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        """How much of a place that a person selected lies in each segment of one file, in any unit."""

    def layout(self, segments: Segments) -> Layout | None:
        """Which segments lie beside which, given that they tile their files."""
        return None

    def with_defaults(self, settings: Options, paths: Sequence[Path]) -> Options:
        """Settle from these files what the settings leave open."""
        return settings

    def stamp(self, path: Path) -> Stamp:
        return Stamp()

    def header_info(self, path: Path) -> HeaderInfo:
        """From the header alone. May raise UnusableFileError."""
        return HeaderInfo()

    def check_cut(self, path: Path, settings: CutOptions) -> None:  # noqa: B027 (most have no such limit)
        """Raises UnusableFileError if the header shows that the file would make too many segments."""

    def cautions(self, path: Path) -> list[str]:
        """Warnings that do not come of decoding, and so are not cached with the features."""
        return []

    def rounded(self, boxes: Array) -> Array:
        """Places as tables show them."""
        return boxes

    def outline(self, one: Segments, segment: int) -> bytes | None:
        """The segment's exact shape, where its box does not give that."""
        return None

    def file_columns(self, settings: CutOptions) -> dict[str, str]:
        """Settings that a table of files should carry."""
        return {}

    def areas(self, segments: Segments) -> Array | None:
        """Of each segment in pixels, if files have an area."""
        return None

    def percent_cover(self, segments: Segments, weights: Array) -> Array | None:
        """How much of each file's area the weighted segments fill, if files have an area."""
        return None


def _stacked(parts: Sequence[Array | None]) -> Array | None:
    known = [part for part in parts if part is not None]
    return np.concatenate(known) if known and len(known) == len(parts) else None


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
