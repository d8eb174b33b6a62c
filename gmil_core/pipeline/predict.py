"""Applying a saved model, file by file."""

from __future__ import annotations

import hashlib
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.errors import InputError, name_some
from gmil_core.labels.for_model import no_verdicts
from gmil_core.media.cache import FeatureCache, load_segments, store_segments
from gmil_core.media.segments import FileSegments, Segments
from gmil_core.media.source import ReadyMade, Source
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel, model_bytes
from gmil_core.pipeline.report import Report
from gmil_core.pipeline.survey import describe_or_reason, digest_or_reason, nothing_usable, paths_to_read
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress, silent


def _unlabelled(saved: SavedModel, segments: Segments, logits: Array) -> Annotation:
    return Annotation(saved, segments, logits, {}, no_verdicts(segments))


def _models_columns(ready: ReadyMade, saved: SavedModel, title: str) -> Array:
    if missing := [name for name in saved.extractor.columns if name not in ready.columns]:
        raise InputError(
            f"The model was trained on other features: {title} has no numeric column {name_some(missing)}. "
            "Use a table with the same columns, or train a model on this one."
        )
    return ready.bags.features[:, [ready.columns.index(name) for name in saved.extractor.columns]]


def _score_file(saved: SavedModel, cache: FeatureCache, path: Path) -> FileSegments | str:
    """The file's segments, with their logits in place of features; or why it was skipped."""
    digest = digest_or_reason(path)
    found = describe_or_reason(cache, saved.extractor, path, digest) if isinstance(digest, str) else digest
    if not isinstance(found, FileSegments):
        return str(found)
    segments = Segments.of_files(saved.extractor.settings.medium, {path.name: found})
    return replace(found, features=saved.logits(found.features, segments))


def _checkpoints(saved: SavedModel, source: Source, folder: Path) -> dict[str, Path]:
    """Where each file's scores are kept until the run ends. Another model or a changed file has another place."""
    model = hashlib.sha256(model_bytes(replace(saved, cutoff=0))).hexdigest()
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


def predict(
    saved: SavedModel,
    source: Source,
    cache: FeatureCache,
    workers: Workers,
    report: Report,
    progress: Progress = silent,
    network: Path | None = None,
    checkpoints: Path | None = None,
) -> Generator[Annotation, None, None]:
    """Yield the results a file at a time (a table all at once), filling in ``report``.

    Files that an interrupted run finished are taken from the folder ``checkpoints``.
    """
    check_applicable(saved, source)
    medium = saved.extractor.settings.medium
    if ready := source.ready_made():
        for name in source.names:
            report.use(name)
        yield _unlabelled(
            saved, ready.segments, saved.logits(_models_columns(ready, saved, source.title), ready.segments)
        )
        return

    saved = replace(saved, extractor=saved.extractor.with_network(network))
    paths = paths_to_read(source, medium, report)
    places = _checkpoints(saved, source, checkpoints) if checkpoints else {}
    finished = {name for name, place in places.items() if place.exists()}
    score = partial(_score_file, saved, cache)
    with closing(workers.map(score, [(path,) for name, path in paths.items() if name not in finished])) as fresh:
        for done, (name, path) in enumerate(cache.trimming(paths.items()), 1):
            scored = (load_segments(places[name]) or score(path)) if name in finished else next(fresh)
            if isinstance(scored, str):
                report.skip(name, scored)
            else:
                if name in places and name not in finished:
                    store_segments(places[name], scored)
                report.use(name, scored.warnings)
                yield _unlabelled(saved, Segments.of_files(medium, {name: scored}), scored.features)
            progress("Labelling the files", done / len(paths))
    if len(report.skipped) == len(report.statuses):
        raise nothing_usable(source, report)
