"""What the pages ask of a medium's view."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from gmil_core.errors import InputError
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.segments import Segments
from gmil_core.media.source import Source
from gmil_core.pipeline.annotation import Annotation

LARGE = (760, 300)
SMALL = (300, 160)
FindFile = Callable[[], Path]  # asked only by views that need the file, which may be away


@dataclass(frozen=True)
class Card:
    """One segment to judge. ``picture`` is a data URI, which shows without a second request."""

    picture: str | None = None
    sound: bytes | None = None


@dataclass(frozen=True)
class Viewing:
    """``context`` is seconds either side, or for a photo, segment widths."""

    context: float = 1.0
    speed: float = 1.0
    size: tuple[int, int] = LARGE


def path_in(source: Source, name: str) -> Path:
    if (path := source.paths.get(name)) is None:
        raise InputError(f"'{name}' has been removed or replaced since training. Put it back, or train again.")
    return path


class MediaView(ABC):
    context_label: ClassVar[str | None] = None
    has_sound: ClassVar[bool] = False
    amounts_example: ClassVar[str] = "rough counts (1-2, 3-5, 10+)"

    @abstractmethod
    def show_file(self, file: FindFile, one: Annotation, table: pd.DataFrame) -> None:
        """One file with its segments, which can be clicked."""

    def show_cut(self, path: Path, settings: CutSettings) -> None:  # noqa: B027 (a table is not cut)
        """How these settings would cut the file."""

    def place_in_words(self, segment: pd.Series, settings: CutSettings) -> str:
        return ""

    def play(self, file: FindFile, segment: pd.Series, settings: CutSettings) -> None:  # noqa: B027 (only sound plays)
        """A player for one segment."""

    def card(self, file: FindFile, one: Segments, number: int, settings: CutSettings, viewing: Viewing) -> Card:
        """Draws nothing, so it can be made ahead of need."""
        return Card()
