"""A report's parts, which the web page and Word both show. All their text is plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Table:
    """``shades`` has a colour for some cells, by row and column. ``italic`` is a column of scientific names."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    shades: Mapping[tuple[int, int], str] = field(default_factory=dict)
    italic: int | None = None


@dataclass(frozen=True)
class Figure:
    """A JPEG or PNG ``picture``, with any ``sound`` as MP3."""

    caption: str
    picture: bytes
    sound: bytes = b""


@dataclass(frozen=True)
class Gallery:
    figures: Sequence[Figure]


Block = Heading | Paragraph | Table | Figure | Gallery


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]
