"""All that a species of a project learns from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gmil_core.bags import Array
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import answer_segments
from gmil_core.media.medium import Segments
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.training.spec import Trained, TrainingSpec, verdicts_by_file
from gmil_core.pipeline.training.training_files import TrainingFiles
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.examples import SavedExample, saved_example
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.runs import Basis
from gmil_core.project.models.staleness import TRUTH, current_inputs, without
from gmil_core.project.species import Species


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
    def sites_and_times(self) -> SitesAndTimes:
        return sites_and_times_of(self.species, self.inventory.source, self.inventory.index.contents)

    def verdicts_on(self, segments: Segments) -> Array:
        return answer_segments(segments, self.inventory.index, self.verdicts).verdicts

    def spec(self, files: TrainingFiles, progress: Progress = silent) -> TrainingSpec:
        species = self.species
        segments = files.segments(self.spoken_of, progress)
        verdicts = verdicts_by_file(segments, self.verdicts_on(segments))
        example = self.example.described(species.project, self.inventory.index, files.reader) if self.example else None
        cutoff = species.settings.cutoff
        return TrainingSpec(
            species.target, self.said, verdicts, self.settings, cutoff, self.sites_and_times.site, example
        )

    def basis(self, trained: Trained) -> Basis:
        return Basis(trained.saved, without(self.inputs, TRUTH), trained.judged)
