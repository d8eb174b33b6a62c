"""The long jobs of the Train page."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gmil_core.bags import sum_within
from gmil_core.errors import InputError
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers import Labeler
from gmil_core.model.storage import labeler_from_json, labeler_to_json
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.spec import Trained
from gmil_core.pipeline.training.train import none_trained, train_each, train_species
from gmil_core.pipeline.training.training_files import TrainingFiles
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.jobs import stop_quiet_jobs
from gmil_core.project.models.applying import score_and_save
from gmil_core.project.models.learner import Learner, keep_learner
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import Basis, Run, load_run
from gmil_core.project.models.staleness import EXAMPLE, FILE_LABELS, TRUTH, without
from gmil_core.project.models.training_specs import Prepared
from gmil_core.project.species import Species

TRAINING = "Training"
TRAINING_ALL = "Training all species"
CASES = "cases"
CHANGES = "changes"
NOT_TRAINED = "not trained"
Changes = dict[str, list[int]]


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


def save_trained(
    bases: Mapping[Species, Basis],
    inventory: Inventory,
    reader: SurveyReader,
    progress: Progress,
    *,
    resumable: bool = True,
) -> None:
    """Score every file, and note which marks changed."""
    earlier = {}
    for species in bases:
        with suppress(InputError):  # damaged earlier results must not stand in the way of new ones
            earlier[species] = load_run(species)
    score_and_save(bases, inventory, reader, progress, resumable=resumable)
    for species in bases:
        before = earlier.get(species)
        changes = _changes(species, before, after) if before and (after := load_run(species)) else None
        species.save_result(CHANGES, json.dumps(changes).encode())


def _fit_each(jobs: Sequence[Prepared], reader: SurveyReader, progress: Progress) -> list[Basis | InputError]:
    files = TrainingFiles(reader)
    outcomes = train_each(files, [job.spec(files, progress) for job in jobs], reader.workers.jobs, progress)
    return [job.basis(each) if isinstance(each, Trained) else each for job, each in zip(jobs, outcomes, strict=True)]


def _fit_one(learner: Learner, progress: Progress) -> list[Basis | InputError]:
    try:
        return [learner.learn(progress)]
    except InputError as error:
        return [error]


def _train(every: Sequence[Species], progress: Progress) -> None:
    stop_quiet_jobs(every[0].project.key)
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
        # A species that is trained alone is the one that will be checked next.
        learner = Learner(jobs[0].species, inventory, reader) if len(jobs) == 1 else None
        outcomes = _fit_one(learner, progress) if learner else _fit_each(jobs, reader, progress)
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Basis):
                bases[job.species] = outcome
            else:
                refused[job.species] = outcome
    for species in every:
        species.save_result(NOT_TRAINED, str(refused.get(species, "")).encode())
    if not bases:
        raise none_trained({species.name: reason for species, reason in refused.items()})
    save_trained(bases, inventory, reader, progress)
    if learner and (run := load_run(learner.species)) and run.follows_checks:
        keep_learner(learner, run)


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
    spec = job.spec(files, progress)
    specs = [replace(spec, settings=replace(job.settings, case=case)) for case in sorted(LABELERS)]
    labelers = [labeler_to_json(train_species(files, each, progress).saved.model.fit.labeler) for each in specs]
    species.save_result(CASES, json.dumps({"inputs": without(job.inputs, TRUTH), "labelers": labelers}).encode())


def fitted_cases(species: Species, run: Run) -> list[Labeler]:
    """Each case's labeler, if they were fitted to what this run was."""
    document = json.loads(species.result(CASES) or "{}")
    then, now = (without(inputs, FILE_LABELS, EXAMPLE) for inputs in (document.get("inputs", {}), run.inputs))
    return [labeler_from_json(each) for each in document["labelers"]] if then == now else []
