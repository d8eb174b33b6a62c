"""Applying the models of one or more species, a few files at a time."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.errors import InputError, name_some
from gmil_core.media.cache import FeatureCache, load_segments, store_segments
from gmil_core.media.medium import Segments
from gmil_core.media.segments import FileSegments
from gmil_core.media.sources.source import PrecomputedFeatures, Source
from gmil_core.pipeline.model_file import SavedModel, model_bytes
from gmil_core.pipeline.reading.survey import DuplicateIndex, SurveyReader, describe_or_reason, nothing_usable
from gmil_core.progress import Progress, silent

# A part is large enough that handling it costs little beside its rows, and small enough to cost little memory.
ROWS_IN_A_PART = 40_000
Earlier = Mapping[str, Callable[[], FileSegments | None]]  # by file, how to fetch scores that are known already


@dataclass(frozen=True)
class Scored:
    """Some files. ``logits`` has a row for each species."""

    segments: Segments
    logits: Array


def _models_columns(ready: PrecomputedFeatures, saved: SavedModel, title: str) -> Array:
    if saved.extractor.columns == ready.columns:
        return ready.bags.features
    if missing := [name for name in saved.extractor.columns if name not in ready.columns]:
        raise InputError(
            f"The model was trained on other features: {title} has no numeric column {name_some(missing)}. "
            "Use a table with the same columns, or train a model on this one."
        )
    return ready.bags.features[:, [ready.columns.index(name) for name in saved.extractor.columns]]


def _logits(models: Sequence[SavedModel], features: Array, segments: Segments) -> Array:
    return np.array([saved.logits(features, segments) for saved in models])


def _score_file(models: Sequence[SavedModel], cache: FeatureCache, path: Path, digest: str) -> FileSegments | str:
    """The file's segments, with their logits in place of features; or why it was skipped."""
    extractor = models[0].extractor
    if not isinstance(found := describe_or_reason(cache, extractor, path, digest), FileSegments):
        return str(found)
    segments = Segments.of_files(extractor.settings.medium, {path.name: found})
    return replace(found, features=_logits(models, found.features, segments))


def _checkpoints(models: Sequence[SavedModel], source: Source, folder: Path) -> dict[str, Path]:
    """Where each file's scores are kept until the run ends. Another model or a changed file has another place."""
    model = hashlib.sha256(model_bytes(*(replace(saved, cutoff=0) for saved in models))).hexdigest()
    places = {}
    for name, path in source.paths.items():
        with suppress(OSError):
            stamp = repr((model, name, file_stamp(source.archive or path)))  # a ZIP is unpacked anew for each run
            places[name] = folder / f"{hashlib.sha256(stamp.encode()).hexdigest()[:32]}.npz"
    return places


def check_applicable(saved: SavedModel, source: Source) -> None:
    medium = saved.extractor.settings.medium
    if not source.holds(medium):
        raise InputError(
            f"The model was trained on other features: those of {medium.noun}s, and {source.title} is not that. "
            f"Apply it to {medium.noun}s, or train a model on {source.title}."
        )


def _scored_files(
    models: Sequence[SavedModel], reader: SurveyReader, progress: Progress, checkpoints: Path | None, earlier: Earlier
) -> Generator[tuple[str, FileSegments], None, None]:
    report = reader.report
    models = [replace(saved, extractor=replace(reader.extractor, prior=saved.extractor.prior)) for saved in models]
    places = _checkpoints(models, reader.source, checkpoints) if checkpoints else {}
    finished: Earlier = {name: partial(load_segments, place) for name, place in places.items() if place.exists()}
    finished = {**finished, **earlier}
    score = partial(_score_file, [replace(saved, held_out=None) for saved in models], reader.cache)
    tasks = {name: (path, reader.contents.get(name, "")) for name, path in reader.paths.items()}
    originals = DuplicateIndex(report)
    with closing(reader.workers.map(score, [task for name, task in tasks.items() if name not in finished])) as fresh:
        for done, (name, task) in enumerate(reader.cache.trimming(tasks.items()), 1):
            scored = (finished[name]() or score(*task)) if name in finished else next(fresh)
            if isinstance(scored, str):
                report.skip(name, scored)
            else:
                if name in places and name not in finished:
                    store_segments(places[name], scored)
                report.use(name, scored.warnings)
                logits = scored.features[0]
                originals.first_like(name, hashlib.sha256(logits).hexdigest() if len(set(logits[:50])) > 1 else task[1])
                yield name, scored
            progress("Labelling the files", done / len(tasks))


def predict(
    models: Sequence[SavedModel],
    reader: SurveyReader,
    progress: Progress = silent,
    checkpoints: Path | None = None,
    earlier: Earlier | None = None,
) -> Generator[Scored, None, None]:
    """Read each file once for all species, and fill in the reader's report.

    Files that an interrupted run finished are taken from the folder ``checkpoints``.
    """
    if ready := reader.source.precomputed():
        features = _models_columns(ready, models[0], reader.source.title)
        yield Scored(ready.segments, _logits(models, features, ready.segments))
        return

    def joined() -> Scored:
        segments = Segments.of_files(reader.extractor.settings.medium, part)
        return Scored(segments, np.hstack([file.features for file in part.values()]))

    part: dict[str, FileSegments] = {}
    rows = 0
    with closing(_scored_files(models, reader, progress, checkpoints, earlier or {})) as files:
        for name, file in files:
            if rows >= ROWS_IN_A_PART:
                yield joined()
                part = {}
                rows = 0
            part[name] = file
            rows += file.features.size + 1
    if not part:
        raise nothing_usable(reader.source, reader.report)
    yield joined()
