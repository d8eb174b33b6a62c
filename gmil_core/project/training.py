"""The long jobs of the Train page."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import Array, sum_within
from gmil_core.errors import InputError
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import answer_segments
from gmil_core.labels.visits import Visits
from gmil_core.media.segments import Segments
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers import Labeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.storage import labeler_from_json, labeler_to_json
from gmil_core.pipeline.lesson import Lesson, Trained, verdicts_by_file
from gmil_core.pipeline.survey import SurveyReader
from gmil_core.pipeline.training import none_trained, train_each, train_species
from gmil_core.pipeline.training_files import TrainingFiles
from gmil_core.progress import Progress, silent
from gmil_core.project.applying import score_and_save
from gmil_core.project.inventory import Inventory
from gmil_core.project.labels import current_labelling
from gmil_core.project.reading import every_file, open_reader
from gmil_core.project.runs import Basis, Run, load_run
from gmil_core.project.species import Species
from gmil_core.project.staleness import TRUTH, current_inputs, without
from gmil_core.project.visits import visits_of

TRAINING = "Training"
TRAINING_ALL = "Training all species"
CASES = "cases"
CHANGES = "changes"
NOT_TRAINED = "not trained"
Changes = dict[str, list[int]]


@dataclass(frozen=True)
class Prepared:
    """All that a species learns from, as it was when the job began, and the fingerprints of that."""

    species: Species
    inventory: Inventory
    said: Labelling
    verdicts: Sequence[Verdict]
    settings: TrainSettings
    inputs: dict[str, str]

    @classmethod
    def of(cls, species: Species, inventory: Inventory) -> Prepared:
        inputs = current_inputs(species, inventory)
        verdicts = species.project.ledger.verdicts(species.id)
        return cls(
            species, inventory, current_labelling(species, inventory), verdicts, species.settings.training, inputs
        )

    def checked(self) -> Prepared:
        self.said.check()
        cut = self.species.project.cut_settings(self.inventory.source.medium)
        check_file_labels(self.said, cut, has_verdicts=bool(self.verdicts))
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
        return Lesson(species.target, self.said, verdicts, self.settings, species.settings.cutoff, self.visits.site)


def _changes(species: Species, before: Run, after: Run) -> Changes | None:
    """For each file whose marks changed, how many it gained and lost. None if the segments are not the same."""
    old = before.segments
    new = after.segments
    if old.names != new.names or not (
        np.array_equal(old.offsets, new.offsets) and np.array_equal(old.boxes, new.boxes)
    ):
        return None
    then, now = (run.annotation(species).marked for run in (before, after))
    gained = sum_within(now & ~then, new.offsets)
    lost = sum_within(then & ~now, new.offsets)
    return {name: [int(up), int(down)] for name, up, down in zip(new.names, gained, lost, strict=True) if up or down}


def _fit(jobs: Sequence[Prepared], reader: SurveyReader, progress: Progress) -> list[Trained | InputError]:
    files = TrainingFiles(reader)
    return train_each(files, [job.lesson(files, progress) for job in jobs], reader.workers.jobs, progress)


def _train(every: Sequence[Species], progress: Progress) -> None:
    inventory = every_file(every[0].project, progress)
    jobs = []
    refused = {}
    for species in every:
        try:
            jobs.append(Prepared.of(species, inventory).checked())
        except InputError as error:
            refused[species] = error
    bases = {}
    if jobs:
        reader = open_reader(inventory, progress)
        for job, outcome in zip(jobs, _fit(jobs, reader, progress), strict=True):
            if isinstance(outcome, Trained):
                bases[job.species] = Basis(outcome.saved, without(job.inputs, TRUTH), outcome.judged)
            else:
                refused[job.species] = outcome
    for species in every:
        species.save_result(NOT_TRAINED, str(refused.get(species, "")).encode())
    if not bases:
        raise none_trained({species.name: reason for species, reason in refused.items()})
    earlier = {}
    for species in bases:
        with suppress(InputError):  # damaged earlier results must not stand in the way of new ones
            earlier[species] = load_run(species)
    score_and_save(bases, inventory, reader, progress)
    for species in bases:
        before = earlier.get(species)
        changes = _changes(species, before, after) if before and (after := load_run(species)) else None
        species.save_result(CHANGES, json.dumps(changes).encode())


def train(species: Species, progress: Progress = silent) -> None:
    _train([species], progress)


def train_all(species: Species, progress: Progress = silent) -> None:
    """Every species of its project. One that cannot be trained keeps any earlier model, and the reason."""
    _train(Species.all_of(species.project), progress)


def why_not_trained(species: Species) -> str:
    return (species.result(NOT_TRAINED) or b"").decode()


def last_changes(species: Species) -> Changes | None:
    return json.loads(species.result(CHANGES) or "null")


def fit_all_cases(species: Species, progress: Progress = silent) -> None:
    """Fit each labeler case, to draw their curves together. The project's model stays as it is."""
    job = Prepared.of(species, every_file(species.project, progress)).checked()
    files = TrainingFiles(open_reader(job.inventory, progress))
    lesson = job.lesson(files, progress)
    lessons = [replace(lesson, settings=replace(job.settings, case=case)) for case in sorted(LABELERS)]
    labelers = [labeler_to_json(train_species(files, each, progress).saved.model.fit.labeler) for each in lessons]
    species.save_result(CASES, json.dumps({"inputs": without(job.inputs, TRUTH), "labelers": labelers}).encode())


def fitted_cases(species: Species, run: Run) -> list[Labeler]:
    """Each case's labeler, if they were fitted to what this run was."""
    document = json.loads(species.result(CASES) or "{}")
    return [labeler_from_json(each) for each in document["labelers"]] if document.get("inputs") == run.inputs else []
