"""Training on a survey's labelled files, and scoring all of them."""

from __future__ import annotations

from dataclasses import replace

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.labels.for_model import as_labels
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.local_labels import settle_places
from gmil_core.model.judging import judged
from gmil_core.model.settings import TrainSettings
from gmil_core.model.training import train_model
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.survey import Survey
from gmil_core.progress import Progress, silent


def train_survey(
    survey: Survey,
    said: Labelling,
    verdicts: Array,
    settings: TrainSettings,
    target: str,
    cutoff: float,
    progress: Progress = silent,
) -> Annotation:
    segments = survey.segments
    file_labels = said.labels
    local = settle_places(segments, said.within, verdicts) if said.within else None
    labels = as_labels(segments, file_labels, verdicts, local)
    extractor = replace(survey.extractor, prior=None)
    if settings.preset != "paper":
        extractor = extractor.with_prior(target, survey.bags, labels.holding, labels.negative)
    bags = replace(survey.bags, prior=extractor.prior_scores(survey.bags.features))
    try:
        training = train_model(bags, labels, settings, progress)
    except InputError as error:
        if not (lost := [name for name in survey.report.skipped if name in file_labels]):
            raise
        raise InputError(
            f"{error} ({len(lost):,} labelled files were skipped; '{lost[0]}': {survey.report.reasons[lost[0]][0]})"
        ) from error
    doubts = zip(segments.names, training.doubts.round(4).tolist(), strict=True)
    weighed = {name: (file_labels[name].present, doubt) for name, doubt in doubts if doubt and name in file_labels}
    saved = SavedModel(judged(training.model, bags, labels, progress), extractor, target, cutoff)
    logits = training.model.logits_in_context(bags)
    return Annotation(saved, segments, logits, file_labels, verdicts, weighed, said.within)
