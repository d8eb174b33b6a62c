"""Applying a saved model, file by file."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gmil_core.bags import Array
from gmil_core.errors import InputError, name_some
from gmil_core.formats.feature_table import FeatureTable
from gmil_core.formats.model_file import SavedModel, model_bytes
from gmil_core.media.cache import FeatureCache, load_description, store_description
from gmil_core.media.settings import Description
from gmil_core.progress import Progress, silent
from gmil_core.workflows.annotation import Annotation, no_verdicts
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import NOUNS, Source
from gmil_core.workflows.survey import Layout, describe_or_reason, digest_or_reason, nothing_usable, paths_to_read
from gmil_core.workflows.workers import Workers


def _unlabelled(saved: SavedModel, layout: Layout, logits: Array) -> Annotation:
    return Annotation(saved, layout, logits, {}, no_verdicts(layout))


def _table_features(table: FeatureTable, saved: SavedModel, title: str) -> Array:
    if missing := [name for name in saved.describer.columns if name not in table.columns]:
        raise InputError(
            f"The model was trained on other features: {title} has no numeric column {name_some(missing)}. "
            "Use a table with the same columns, or train a model on this one."
        )
    return table.bags.features[:, [table.columns.index(name) for name in saved.describer.columns]]


def _score_file(saved: SavedModel, cache: FeatureCache, path: Path) -> Description | str:
    """The file's segments, with their logits in place of features; or why it was skipped."""
    digest = digest_or_reason(path)
    found = describe_or_reason(cache, saved.describer, path, digest) if isinstance(digest, str) else digest
    return replace(found, features=saved.model.logits(found.features)) if isinstance(found, Description) else str(found)


def _checkpoints(saved: SavedModel, paths: Mapping[str, Path], folder: Path) -> dict[str, Path]:
    """Where each file's scores are kept until the run ends. Another model or a changed file has another place."""
    model, places = hashlib.sha256(model_bytes(replace(saved, cutoff=0))).hexdigest(), {}
    for name, path in paths.items():
        with suppress(OSError):
            status = path.stat()
            stamp = repr((model, path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            places[name] = folder / f"{hashlib.sha256(stamp.encode()).hexdigest()[:32]}.npz"
    return places


def check_applicable(saved: SavedModel, source: Source) -> None:
    medium = saved.describer.settings.medium
    if (medium == "table") != bool(source.table) or not (source.table or source.of_medium(medium)):
        raise InputError(
            f"The model was trained on other features: those of {NOUNS[medium]}s, and {source.title} is not that. "
            f"Apply it to {NOUNS[medium]}s, or train a model on {source.title}."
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
) -> Iterator[Annotation]:
    """Yield the results a file at a time (a table all at once), filling in ``report``.

    Files that an interrupted run finished are taken from the folder ``checkpoints``.
    """
    check_applicable(saved, source)
    medium = saved.describer.settings.medium
    if table := source.table:
        for name in table.names:
            report.use(name)
        yield _unlabelled(
            saved, Layout.of_table(table), saved.model.logits(_table_features(table, saved, source.title))
        )
        return

    saved, paths = (
        replace(saved, describer=saved.describer.with_network(network)),
        paths_to_read(source, medium, report),
    )
    places = _checkpoints(saved, paths, checkpoints) if checkpoints else {}
    finished = {name for name, place in places.items() if place.exists()}
    score = partial(_score_file, saved, cache)
    with closing(workers.map(score, [(path,) for name, path in paths.items() if name not in finished])) as fresh:
        for done, (name, path) in enumerate(paths.items(), 1):
            scored = (load_description(places[name]) or score(path)) if name in finished else next(fresh)
            if isinstance(scored, str):
                report.skip(name, scored)
            else:
                if name in places and name not in finished:
                    store_description(places[name], scored)
                report.use(name, scored.warnings)
                yield _unlabelled(saved, Layout.of_files(medium, {name: scored}), scored.features)
            progress("Labelling the files", done / len(paths))
    if len(report.skipped) == len(report.statuses):
        raise nothing_usable(source, report)
