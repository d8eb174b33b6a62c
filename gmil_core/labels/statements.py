"""What people said, as they said it. A statement is never edited: a later one answers it, or it is taken back."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime

from gmil_core.media.segments import SegmentPlace

# What a column of a sheet can be. The names are saved in projects.
ROLES = ("file", "folder", "species", "value", "start", "end", "duration", "x", "y", "site", "date", "time")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True, order=True)
class FileRef:
    """A file as it was when something was said of it. With no ``content`` digest, only its name is known."""

    name: str
    content: str = ""


@dataclass(frozen=True, kw_only=True)
class Statement:
    """``id`` rises with each statement of a project."""

    id: int = 0
    who: str = ""
    when: str = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class SpeciesStatement(Statement):
    species: int


@dataclass(frozen=True, kw_only=True)
class GivenSheet(Statement):
    """Any number of species may read one sheet. One that was made from tables of stretches has ``notes`` on how."""

    title: str
    content: bytes
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MetadataSheet(Statement):
    """Sites, times and covariates, for every species. ``meant`` has the file that each name in it meant at first."""

    title: str
    content: bytes
    meant: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class SheetReading(SpeciesStatement):
    """How a species reads a sheet. With no ``target``, it takes only the sites and dates.

    ``columns`` has a header, or a blank for none, for each role that is not left to be found. ``unlisted`` is
    what a file that the sheet leaves out is, and ``unmarked`` what the time between a file's stretches is: "no" or
    "unknown". Readings saved without ``by_content`` take only the first tab, know fewer roles and ask nothing, so
    that they mean what they meant.
    """

    sheet: int
    target: str | None = None
    kind: str | None = None
    group: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    unlisted: str | None = None
    by_content: bool = False
    unmarked: str | None = None
    others_are_no: bool = True  # a file with only other species' events, as readings of formats 1 and 2 took it


@dataclass(frozen=True, kw_only=True)
class TypedLabel(SpeciesStatement):
    """A blank takes the label away. ``kind`` is what a bare number meant when it was typed.

    With ``within``, in the order of the medium's place columns, it speaks of a stretch of time or a place in a photo.
    """

    file: FileRef
    text: str
    kind: str | None = None
    within: tuple[float, ...] = ()
    band_hz: tuple[float, ...] = ()  # of a stretch that was drawn as a box


@dataclass(frozen=True, kw_only=True)
class Verdict(SpeciesStatement):
    """Those of one ``batch`` were given, and are undone, together. A ``blind`` one saw no earlier answer."""

    file: FileRef
    place: SegmentPlace
    answer: int
    batch: str = ""
    note: str = ""
    blind: bool = False


@dataclass(frozen=True)
class DrawnPlace:
    file: FileRef
    place: tuple[float, ...]
    weight: float


@dataclass(frozen=True, kw_only=True)
class DrawnSample(SpeciesStatement):
    """Places that were drawn at random to measure the marks, in the order of their draws."""

    name: str
    places: tuple[DrawnPlace, ...]


@dataclass(frozen=True, kw_only=True)
class MeasuringAnswer(SpeciesStatement):
    """It is no ``Verdict``, so nothing that trains a model, or asks whether one is stale, ever sees it."""

    sample: str
    draw: int
    answer: int
    batch: str = ""
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Identified(Statement):
    """Which files the names in an earlier statement turned out to mean."""

    statement: int
    files: dict[str, FileRef]


@dataclass(frozen=True, kw_only=True)
class SameFiles(Statement):
    """Files whose bytes changed but that are still the same recording or photo: each earlier digest, and its later."""

    successors: dict[str, str]


# The names are saved in projects.
STATEMENT_TYPES: dict[str, type[Statement]] = {
    "sheet": GivenSheet,
    "metadata": MetadataSheet,
    "reading": SheetReading,
    "typed": TypedLabel,
    "verdict": Verdict,
    "drawn sample": DrawnSample,
    "measuring answer": MeasuringAnswer,
    "identified": Identified,
    "same files": SameFiles,
}
