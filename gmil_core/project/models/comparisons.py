"""Comparisons as the project runs and keeps them."""

from __future__ import annotations

import json

from gmil_core.errors import InputError
from gmil_core.evaluation.comparison import Comparison, Plan, compare
from gmil_core.labels.local_labels import settle_places
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.pipeline.training.comparing import study_of
from gmil_core.progress import Progress
from gmil_core.project.files.inventory import current_source
from gmil_core.project.labelling.truths import load_truth
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.staleness import EXAMPLE, FILE_LABELS, LABELS, TRAINING, VERDICTS, without
from gmil_core.project.models.training_specs import Prepared
from gmil_core.project.species import Species

OWN_LABELS = "comparison"
EXPERIMENT = "experiment"


def run_comparison(thresholds: tuple[int, ...], species: Species, progress: Progress) -> None:
    """The threshold experiment, or with no ``thresholds`` a comparison on the species' own labels."""
    choice = species.settings.truth
    if truth := load_truth(species, current_source(species.project)):
        truth.checked(choice.positive)
    job = Prepared.of(species, every_file(species.project, progress))
    if not thresholds:
        job.checked()
    survey = open_reader(job.inventory, progress).load(None if thresholds and truth else job.spoken_of, progress)
    known = truth.of(survey.segments, survey.extractor.segmenter, choice.positive) if truth else None
    inputs = without(job.inputs, FILE_LABELS, EXAMPLE)
    if choice.kind == "verdicts":
        known = settle_places(survey.segments, job.said.within, job.verdicts_on(survey.segments)).fixed
        if not (known == 1).any() or not (known == 0).any():
            raise InputError(
                "Verdicts can serve as truth only if some are yes and some no. Check more segments in Review."
            )
    else:
        inputs = without(inputs, VERDICTS)
    settings = job.settings
    if thresholds:
        inputs = without(inputs, LABELS, TRAINING)
        settings = TrainSettings(seed=settings.seed)
    study = study_of(survey, job.sites_and_times, job.said, known)
    comparison = compare(
        study, Plan(thresholds, settings=settings), Workers(Workers.from_environment().jobs).map, progress
    )
    document = {"inputs": inputs, "comparison": comparison.to_json()}
    species.save_result(EXPERIMENT if thresholds else OWN_LABELS, json.dumps(document).encode())


def load_comparison(species: Species, name: str) -> tuple[Comparison, dict[str, str]] | None:
    """With the fingerprints of what it was made from."""
    if (content := species.result(name)) is None:
        return None
    document = json.loads(content)
    return Comparison.from_json(document["comparison"]), document["inputs"]
