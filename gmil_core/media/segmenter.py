"""A way of cutting files into segments, with the built-in features that go with it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from gmil_core.bags import Array
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.medium import Medium
from gmil_core.media.segments import FileSegments


class Segmenter(ABC):
    medium: ClassVar[Medium]
    title: ClassVar[str]
    features_in_words: ClassVar[str]
    settings: ClassVar[Sequence[str]]  # the fields of CutOptions that apply
    tiles: ClassVar[bool] = True  # its segments fill the file, at about equal size
    keeps_spectra: ClassVar[bool] = False

    def learn(self, paths: Sequence[Path], settings: CutOptions) -> dict[str, Array]:
        """What its features need to know of the files, without labels."""
        return {}

    @abstractmethod
    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments: ...

    @abstractmethod
    def in_words(self, settings: CutOptions, features: str) -> str:
        """A sentence for a methods section."""
