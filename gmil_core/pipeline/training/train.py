"""Training each species on the files that people have spoken of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from gmil_core.bags import Array, Bags, Labels, offsets_of, sum_within
from gmil_core.errors import InputError
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.local_labels import settle_places
from gmil_core.media.audio.features.pitch import pitch_profile
from gmil_core.media.extractor import Extractor
from gmil_core.media.medium import Segments
from gmil_core.model.annotator import Annotator
from gmil_core.model.learning.published import train_published
from gmil_core.model.neighbours import context_steps
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.held_out import HeldOut
from gmil_core.pipeline.model_file import SavedModel, bags_of
from gmil_core.pipeline.reading.survey import nothing_usable
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.pipeline.training.event_bags import EventBags
from gmil_core.pipeline.training.examples import Example
from gmil_core.pipeline.training.spec import Trained, TrainingSpec
from gmil_core.pipeline.training.training_files import TrainingFiles
from gmil_core.progress import Progress, silent


def _rows_to_learn_from(labels: Labels, bags: Bags, settings: TrainSettings) -> Array:
    """A mask. Of a recording with no label, the default model needs only what lies around its checks."""
    whole = labels.informative
    if settings.preset == "paper" or not (bags.layout and bags.layout.is_sequence):
        return np.repeat(whole, labels.sizes)
    around = maximum_filter1d(labels.spoken_of, 2 * context_steps(Annotator.constants) + 1)
    return np.repeat(labels.labelled, labels.sizes) | (around & np.repeat(whole, labels.sizes))


def _with_example(bags: Bags, labels: Labels, example: Example, extractor: Extractor) -> tuple[Bags, Labels]:
    """It becomes one more bag, whose place is a yes."""
    one = Segments.of_files(extractor.settings.medium, {example.name: example.file})
    said = as_labels(one, {}, no_verdicts(one), example.settled(one))
    return Bags.joined([bags, bags_of(extractor, example.file.features, one)]), Labels.joined([labels, said])


def train_species(
    files: TrainingFiles, spec: TrainingSpec, progress: Progress = silent, annotator: Annotator | None = None
) -> Trained:
    """An ``annotator`` that has learned this species before is much quicker, if only the checks have changed."""
    reader = files.reader
    said = spec.said
    segments = files.segments({*said.spoken_of, *spec.verdicts}, progress)
    if not (segments.names or spec.example):
        raise nothing_usable(reader.source, reader.report, said.spoken_of)
    verdicts = spec.verdicts_on(segments)
    local = settle_places(segments, said.within, verdicts) if said.within else None
    labels = as_labels(segments, said.labels, verdicts, local)
    extractor = replace(reader.extractor, prior=None)
    bags = bags_of(extractor, np.zeros((labels.offsets[-1], 0)), segments)
    wanted = _rows_to_learn_from(labels, bags, spec.settings)
    known = np.flatnonzero(labels.informative)
    rows = np.flatnonzero(wanted)
    offsets = offsets_of(sum_within(wanted, labels.offsets)[known])
    bags = replace(bags.take_rows(rows, offsets), features=files.features(segments, wanted))
    labels = labels.take_rows(known, rows, offsets)
    names = [segments.names[file] for file in known]
    events = EventBags.of([label.event if (label := said.labels.get(name)) else "" for name in names])
    sizes = labels.sizes
    bags, labels = events.joined(bags, labels)
    sites = np.array([spec.site_of(names[file]) for file in events.firsts], dtype=object)
    if spec.example and spec.settings.preset != "paper":
        bags, labels = _with_example(bags, labels, spec.example, extractor)
        sites = np.append(sites, "")
    try:
        if spec.settings.preset == "paper":
            training = train_published(bags, labels, spec.settings, sites, progress)
        else:
            whole = labels.of_whole_bags()
            extractor = extractor.with_prior(spec.target, bags, whole.positive, whole.negative)
            bags = replace(bags, prior=extractor.prior_scores(bags.features))
            annotator = annotator or Annotator.of(spec.settings)
            training = annotator.learn(bags, labels, sites, files.ordinary(progress), progress)
    except InputError as error:
        if not (lost := [name for name in reader.report.skipped if name in said.labels]):
            raise
        raise InputError(
            f"{error} ({len(lost):,} labelled files were skipped; '{lost[0]}': {reader.report.reasons[lost[0]][0]})"
        ) from error
    doubts = dict(zip(events.firsts.tolist(), training.doubts.round(4).tolist(), strict=False))
    doubts |= events.empty_chances(training.model, bags, labels, sizes)
    weighed = {
        name: (said.labels[name].present, doubts[file])
        for file, name in enumerate(names)
        if doubts.get(file) and name in said.labels
    }
    saved = SavedModel(training.model, extractor, spec.target, spec.cutoff)
    if training.held_out is not None:
        tested = labels.take(training.tested)
        # An event is tested as one file, under its first frame's name.
        named = replace(segments.take(known[events.firsts[training.tested]]), offsets=tested.offsets)
        saved = replace(saved, held_out=HeldOut.of(named, tested, training.held_out, spec.site_of))
    if segments.spectra is not None:
        saved = replace(saved, pitch=pitch_profile(segments.spectra[rows], training.presumed[: len(rows)]))
    return Trained(saved, spec, weighed)


def train_each(
    files: TrainingFiles, specs: Sequence[TrainingSpec], jobs: int | None, progress: Progress = silent
) -> list[Trained | InputError]:
    """Side by side. A species that cannot be trained has the reason in its place."""
    finished = list[TrainingSpec]()

    def of_all(stage: str, fraction: float) -> None:
        progress(f"Training {len(specs)} species", len(finished) / len(specs))

    def attempt(spec: TrainingSpec) -> Trained | InputError:
        try:
            return train_species(files, spec, progress if len(specs) == 1 else of_all)
        except InputError as error:
            return error
        finally:
            finished.append(spec)

    return list(Workers(1 if len(specs) == 1 else jobs).map(attempt, [(spec,) for spec in specs]))


def none_trained(reasons: Mapping[str, InputError]) -> InputError:
    target, first = next(iter(reasons.items()))
    return first if len(reasons) == 1 else InputError(f"No species can be trained. For example, '{target}': {first}")
