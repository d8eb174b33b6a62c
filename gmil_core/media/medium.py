"""What all of recordings, photos and feature tables can be asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from gmil_core.bags import Array, Layout
from gmil_core.formats.dates import Moment

if TYPE_CHECKING:
    from gmil_core.media.cut_settings import CutSettings
    from gmil_core.media.segments import SegmentPlace, Segments
    from gmil_core.media.source import Source
    from gmil_core.media.truth import Truth


@dataclass(frozen=True)
class Stamp:
    """Where and when a file says that it was made, in the recorder's own clock time."""

    site: str = ""
    moment: Moment | None = None


@dataclass(frozen=True)
class Glance:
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
    def read_truth(self, source: Source, path: Path | None, column: str | None) -> Truth | None:
        """True segment labels, or None if neither argument names any."""

    @abstractmethod
    def settled_by(self, one: Segments, places: Sequence[SegmentPlace], *, present: bool) -> list[Array]:
        """For each of these places in another cut of one file, which segments its answer must also be true of."""

    @abstractmethod
    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        """How much of a place that a person selected lies in each segment of one file, in any unit."""

    def layout(self, segments: Segments) -> Layout | None:
        """Which segments lie beside which, given that they tile their files."""
        return None

    def with_defaults(self, settings: CutSettings, paths: Sequence[Path]) -> CutSettings:
        """Settle from these files what the settings leave open."""
        return settings

    def stamp(self, path: Path) -> Stamp:
        return Stamp()

    def glance(self, path: Path) -> Glance:
        """From the header alone. May raise UnusableFileError."""
        return Glance()

    def check_cut(self, path: Path, settings: CutSettings) -> None:  # noqa: B027 (most have no such limit)
        """Raises UnusableFileError if the header shows that the file would make too many segments."""

    def cautions(self, path: Path) -> list[str]:
        """Warnings that do not come of decoding, and so are not cached with the features."""
        return []

    def decoding(self, path: Path) -> str:
        """Names a way of reading this file that earlier releases lacked, so that their features are not reused."""
        return ""

    def rounded(self, boxes: Array) -> Array:
        """Places as tables show them."""
        return boxes

    def outline(self, one: Segments, segment: int) -> bytes | None:
        """The segment's exact shape, where its box does not give that."""
        return None

    def file_columns(self, settings: CutSettings) -> dict[str, str]:
        """Settings that a table of files should carry."""
        return {}

    def percent_cover(self, segments: Segments, weights: Array) -> Array | None:
        """How much of each file's area the weighted segments fill, if files have an area."""
        return None
