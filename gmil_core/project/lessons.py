"""All that a species of a project learns from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gmil_core.bags import Array
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import answer_segments
from gmil_core.labels.visits import Visits
from gmil_core.media.segments import Segments
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.lesson import Lesson, Trained, verdicts_by_file
from gmil_core.pipeline.training_files import TrainingFiles
from gmil_core.progress import Progress, silent
from gmil_core.project.examples import SavedExample, saved_example
from gmil_core.project.inventory import Inventory
from gmil_core.project.labels import current_labelling
from gmil_core.project.runs import Basis
from gmil_core.project.species import Species
from gmil_core.project.staleness import TRUTH, current_inputs, without
from gmil_core.project.visits import visits_of


@dataclass(frozen=True)
class Prepared:
    """As it was when the job began, with the fingerprints of that."""

    species: Species
    inventory: Inventory
    inputs: dict[str, str]
    said: Labelling
    verdicts: Sequence[Verdict]
    example: SavedExample | None
    settings: TrainSettings

    @classmethod
    def of(cls, species: Species, inventory: Inventory) -> Prepared:
        inputs = current_inputs(species, inventory)  # first, so that a check that comes meanwhile counts as new
        said = current_labelling(species, inventory)
        verdicts = species.project.ledger.verdicts(species.id)
        return cls(species, inventory, inputs, said, verdicts, saved_example(species), species.settings.training)

    def checked(self) -> Prepared:
        self.said.check()
        cut = self.species.project.cut_settings(self.inventory.source.medium)
        check_file_labels(self.said, cut, has_verdicts=bool(self.verdicts or self.example))
        return self

    @property
    def spoken_of(self) -> set[str]:
        index = self.inventory.index
        return self.said.spoken_of | {name for verdict in self.verdicts if (name := index.find(verdict.file))}

    @property
    def visits(self) -> Visits:
        return visits_of(self.species, self.inventory.source, self.inventory.index.contents)

    def verdicts_on(self, segments: Segments) -> Array:
        return answer_segments(segments, self.inventory.index, self.verdicts).verdicts

    def lesson(self, files: TrainingFiles, progress: Progress = silent) -> Lesson:
        species = self.species
        segments = files.segments(self.spoken_of, progress)
        verdicts = verdicts_by_file(segments, self.verdicts_on(segments))
        example = self.example.described(species.project, self.inventory.index, files.reader) if self.example else None
        cutoff = species.settings.cutoff
        return Lesson(species.target, self.said, verdicts, self.settings, cutoff, self.visits.site, example)

    def basis(self, trained: Trained) -> Basis:
        return Basis(trained.saved, without(self.inputs, TRUTH), trained.judged)
