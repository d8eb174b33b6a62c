"""What one species is to learn from, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.labelling import Labelling
from gmil_core.media.medium import Segments
from gmil_core.model.settings import DEFAULT_CUTOFF, TrainSettings
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.training.examples import Example


def verdicts_by_file(segments: Segments, verdicts: Array) -> dict[str, Array]:
    own = (verdicts[segments.rows(file)] for file in range(len(segments.names)))
    return {name: each for name, each in zip(segments.names, own, strict=True) if (each != UNKNOWN).any()}


@dataclass(frozen=True)
class TrainingSpec:
    """What one species is to learn from. ``verdicts`` has one for each segment of the files that have any."""

    target: str
    said: Labelling = field(default_factory=Labelling)
    verdicts: Mapping[str, Array] = field(default_factory=dict)
    settings: TrainSettings = field(default_factory=TrainSettings)
    cutoff: float = DEFAULT_CUTOFF
    site_of: Callable[[str], str] = lambda name: ""
    example: Example | None = None

    def verdicts_on(self, segments: Segments) -> Array:
        verdicts = no_verdicts(segments)
        for file, name in enumerate(segments.names):
            if name in self.verdicts:
                verdicts[segments.rows(file)] = self.verdicts[name]
        return verdicts


@dataclass(frozen=True)
class Trained:
    """``judged`` has, for each training file, whether it was labelled yes and the chance that this is wrong."""

    saved: SavedModel
    spec: TrainingSpec
    judged: Mapping[str, tuple[bool, float]] = field(default_factory=dict)

    def annotation(self, segments: Segments, logits: Array) -> Annotation:
        said = self.spec.said
        verdicts = self.spec.verdicts_on(segments)
        return Annotation(
            self.saved, segments, logits, said.labels, verdicts, self.judged, said.in_files(segments.names)
        )
