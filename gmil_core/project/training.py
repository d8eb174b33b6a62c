"""The long jobs of the Train page."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import Array, sum_within
from gmil_core.errors import InputError
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.verdicts import answer_segments
from gmil_core.media.source import require_files
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers import Labeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.storage import labeler_from_json, labeler_to_json
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.survey import Survey, load_survey
from gmil_core.pipeline.training import train_survey
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress, silent
from gmil_core.project.extractors import keep_extractor, kept_extractor
from gmil_core.project.inventory import Inventory, take_stock
from gmil_core.project.labels import current_labelling
from gmil_core.project.runs import RUN, Run, load_run
from gmil_core.project.species import Species
from gmil_core.project.staleness import TRUTH, current_inputs, without

CASES = "cases"
CHANGES = "changes"
Changes = dict[str, list[int]]


@dataclass(frozen=True)
class Prepared:
    """All that a job learns from, as it was when the job began, and the fingerprints of that."""

    inventory: Inventory
    survey: Survey
    said: Labelling
    verdicts: Array
    settings: TrainSettings
    inputs: dict[str, str]


def prepare(species: Species, progress: Progress, *, needs_labels: bool = True) -> Prepared:
    project = species.project
    progress("Looking at the files", 0.0)
    inventory = take_stock(project, progress)
    source = require_files(inventory.source)
    inputs = current_inputs(species, inventory)
    said = current_labelling(species, inventory)
    verdicts = project.ledger.verdicts(species.id)
    settings = species.settings.training
    cut = project.cut_settings(source.medium)
    if needs_labels:
        said.check()
        check_file_labels(said, cut, has_verdicts=bool(verdicts))
    digests = {name: seen.digest for name, seen in inventory.read.items()}
    kept = kept_extractor(project, cut, digests.values())
    survey = load_survey(source, kept[0] if kept else cut, project.cache, Workers(), progress, project.network, digests)
    if not kept and source.paths:
        keep_extractor(project, cut, survey.extractor, set(survey.contents.values()))
    answers = answer_segments(survey.segments, inventory.index, verdicts)
    return Prepared(inventory, survey, said, answers.verdicts, settings, inputs)


def _trained(species: Species, job: Prepared, settings: TrainSettings, progress: Progress) -> Annotation:
    cutoff = species.settings.cutoff
    return train_survey(job.survey, job.said, job.verdicts, settings, species.target, cutoff, progress)


def _changes(before: Annotation, after: Annotation) -> Changes | None:
    """For each file whose marks changed, how many it gained and lost. None if the segments are not the same."""
    old = before.segments
    new = after.segments
    if old.names != new.names or not (
        np.array_equal(old.offsets, new.offsets) and np.array_equal(old.boxes, new.boxes)
    ):
        return None
    gained = sum_within(after.marked & ~before.marked, new.offsets)
    lost = sum_within(before.marked & ~after.marked, new.offsets)
    return {name: [int(up), int(down)] for name, up, down in zip(new.names, gained, lost, strict=True) if up or down}


def train(species: Species, progress: Progress = silent) -> None:
    job = prepare(species, progress)
    annotation = _trained(species, job, job.settings, progress)
    changes = None
    with suppress(InputError):  # damaged earlier results must not stand in the way of new ones
        if earlier := load_run(species):
            changes = _changes(earlier.annotation(species), annotation)
    run = Run.of(annotation, job.survey.report, job.inventory.index.contents, without(job.inputs, TRUTH))
    species.save_result(RUN, run.to_bytes())
    species.save_result(CHANGES, json.dumps(changes).encode())


def last_changes(species: Species) -> Changes | None:
    return json.loads(species.result(CHANGES) or "null")


def fit_all_cases(species: Species, progress: Progress = silent) -> None:
    """Fit each labeler case, to draw their curves together. The project's model stays as it is."""
    job = prepare(species, progress)
    fitted = [_trained(species, job, replace(job.settings, case=case), progress) for case in sorted(LABELERS)]
    labelers = [labeler_to_json(annotation.saved.model.fit.labeler) for annotation in fitted]
    species.save_result(CASES, json.dumps({"inputs": without(job.inputs, TRUTH), "labelers": labelers}).encode())


def fitted_cases(species: Species, run: Run) -> list[Labeler]:
    """Each case's labeler, if they were fitted to what this run was."""
    document = json.loads(species.result(CASES) or "{}")
    return [labeler_from_json(each) for each in document["labelers"]] if document.get("inputs") == run.inputs else []
