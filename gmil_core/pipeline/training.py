"""Training each species on the files that people have spoken of."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.local_labels import settle_places
from gmil_core.media.audio.pitch import pitch_profile
from gmil_core.media.segments import Segments
from gmil_core.model.judging import judged
from gmil_core.model.settings import DEFAULT_CUTOFF, TrainSettings
from gmil_core.model.training import train_model
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.held_out import HeldOut
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.survey import Survey
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress, silent


def verdicts_by_file(segments: Segments, verdicts: Array) -> dict[str, Array]:
    own = (verdicts[segments.rows(file)] for file in range(len(segments.names)))
    return {name: each for name, each in zip(segments.names, own, strict=True) if (each != UNKNOWN).any()}


@dataclass(frozen=True)
class Lesson:
    """What one species is to learn from. ``verdicts`` has one for each segment of the files that have any."""

    target: str
    said: Labelling = field(default_factory=Labelling)
    verdicts: Mapping[str, Array] = field(default_factory=dict)
    settings: TrainSettings = field(default_factory=TrainSettings)
    cutoff: float = DEFAULT_CUTOFF
    site_of: Callable[[str], str] = lambda name: ""

    def verdicts_on(self, segments: Segments) -> Array:
        verdicts = no_verdicts(segments)
        for file, name in enumerate(segments.names):
            if name in self.verdicts:
                verdicts[segments.rows(file)] = self.verdicts[name]
        return verdicts


@dataclass(frozen=True)
class Trained:
    """``judged`` is as in ``Annotation``."""

    saved: SavedModel
    lesson: Lesson
    judged: Mapping[str, tuple[bool, float]] = field(default_factory=dict)

    def annotation(self, segments: Segments, logits: Array) -> Annotation:
        said = self.lesson.said
        verdicts = self.lesson.verdicts_on(segments)
        return Annotation(
            self.saved, segments, logits, said.labels, verdicts, self.judged, said.in_files(segments.names)
        )


def train_species(survey: Survey, lesson: Lesson, progress: Progress = silent) -> Trained:
    segments = survey.segments
    said = lesson.said
    verdicts = lesson.verdicts_on(segments)
    local = settle_places(segments, said.within, verdicts) if said.within else None
    labels = as_labels(segments, said.labels, verdicts, local)
    extractor = replace(survey.extractor, prior=None)
    if lesson.settings.preset != "paper":
        extractor = extractor.with_prior(lesson.target, survey.bags, labels.holding, labels.negative)
    known = np.flatnonzero(labels.informative)  # so that other species' files change no sum's rounding
    segments = segments.take(known)
    labels = labels.take(known)
    bags = survey.bags.take(known)
    bags = replace(bags, prior=extractor.prior_scores(bags.features))
    try:
        training = judged(train_model(bags, labels, lesson.settings, progress), bags, labels, progress)
    except InputError as error:
        if not (lost := [name for name in survey.report.skipped if name in said.labels]):
            raise
        raise InputError(
            f"{error} ({len(lost):,} labelled files were skipped; '{lost[0]}': {survey.report.reasons[lost[0]][0]})"
        ) from error
    doubts = zip(segments.names, training.doubts.round(4).tolist(), strict=True)
    weighed = {name: (said.labels[name].present, doubt) for name, doubt in doubts if doubt and name in said.labels}
    held_out = None if training.held_out is None else HeldOut.of(segments, labels, training.held_out, lesson.site_of)
    saved = SavedModel(training.model, extractor, lesson.target, lesson.cutoff, held_out)
    if segments.spectra is not None:
        posterior = saved.model.infer(saved.logits(bags.features, segments), labels).posterior
        saved = replace(saved, pitch=pitch_profile(segments.spectra, posterior))
    return Trained(saved, lesson, weighed)


def train_each(
    survey: Survey, lessons: Sequence[Lesson], jobs: int | None, progress: Progress = silent
) -> list[Trained | InputError]:
    """Side by side. A species that cannot be trained has the reason in its place."""
    finished = list[Lesson]()

    def of_all(stage: str, fraction: float) -> None:
        progress(f"Training {len(lessons)} species", len(finished) / len(lessons))

    def attempt(lesson: Lesson) -> Trained | InputError:
        try:
            return train_species(survey, lesson, progress if len(lessons) == 1 else of_all)
        except InputError as error:
            return error
        finally:
            finished.append(lesson)

    return list(Workers(1 if len(lessons) == 1 else jobs).map(attempt, [(lesson,) for lesson in lessons]))


def none_trained(reasons: Mapping[str, InputError]) -> InputError:
    target, first = next(iter(reasons.items()))
    return first if len(reasons) == 1 else InputError(f"No species can be trained. For example, '{target}': {first}")
