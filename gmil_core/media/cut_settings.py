"""The options for cutting files, with the segmenter and the embedder that they name."""

from __future__ import annotations

from dataclasses import dataclass

from gmil_core.errors import InputError
from gmil_core.media.catalog import embedder_named, embedders_for, segmenter_named
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.embedder import Embedder
from gmil_core.media.medium import Medium
from gmil_core.media.segmenter import Segmenter


@dataclass(frozen=True)
class CutSettings(CutOptions):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.embedder.suits(self.medium):
            offered = " or ".join(embedders_for(self.medium))
            raise InputError(f"The features '{self.features}' cannot describe {self.segments}. Choose {offered}.")
        if objection := self.embedder.objection(self):
            raise InputError(objection)

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_named(self.segments)

    @property
    def embedder(self) -> Embedder:
        return embedder_named(self.features)

    @property
    def medium(self) -> Medium:
        return self.segmenter.medium
