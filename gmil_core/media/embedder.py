"""A way of describing segments, on top of their built-in features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from gmil_core.bags import Array
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.medium import Medium
from gmil_core.media.prior import Classifier
from gmil_core.media.segments import FileSegments


@dataclass(frozen=True)
class Pretrained:
    """A model that comes with an extra. ``package`` shows that the extra is installed."""

    extra: str
    package: str
    own_copy: str  # what a user may name in place of the download
    licence: str = ""
    unavailable: str = ""  # why the extra cannot be installed on this computer


class Embedder(ABC):
    title: ClassVar[str]
    medium: ClassVar[Medium | None] = None  # None suits all
    features_in_words: ClassVar[str] = ""
    pretrained: ClassVar[Pretrained | None] = None

    @abstractmethod
    def features(self, path: Path, found: FileSegments, settings: CutOptions, network: Path | None) -> Array:
        """A row for each of ``found``'s segments. ``network`` is the user's own copy of the pretrained model."""

    def suits(self, medium: Medium) -> bool:
        return self.medium in (None, medium)

    def objection(self, settings: CutOptions) -> str | None:
        """Why it cannot work with these settings."""
        return None

    def probe(self, network: Path | None) -> Array | None:
        """The pretrained model's answer to a fixed input, by which it is recognised."""
        return None

    def classifier(self, network: Path | None) -> Classifier | None:
        """The pretrained model's own classes, scored from these features."""
        return None


class BuiltIn(Embedder):
    title = "Built-in features"

    def features(self, path: Path, found: FileSegments, settings: CutOptions, network: Path | None) -> Array:
        return found.features
