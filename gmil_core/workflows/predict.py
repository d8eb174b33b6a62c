"""Applying a saved model, file by file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from gmil_core.bags import Array
from gmil_core.errors import InputError, name_some
from gmil_core.formats.feature_table import FeatureTable
from gmil_core.formats.model_file import SavedModel
from gmil_core.media.cache import FeatureCache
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


def _score_file(saved: SavedModel, cache: FeatureCache, name: str, path: Path) -> tuple[Layout, Array, list[str]] | str:
    """The file's segments, their logits and any warnings; or why it was skipped."""
    digest = digest_or_reason(path)
    found = describe_or_reason(cache, saved.describer, path, digest) if isinstance(digest, str) else digest
    if not isinstance(found, Description):
        return str(found)
    layout = Layout.of_files(saved.describer.settings.medium, {name: found})
    return layout, saved.model.logits(found.features), found.warnings


def predict(
    saved: SavedModel,
    source: Source,
    cache: FeatureCache,
    workers: Workers,
    report: Report,
    progress: Progress = silent,
) -> Iterator[Annotation]:
    """Yield the results a file at a time (a table all at once), filling in ``report``."""
    medium = saved.describer.settings.medium
    if (medium == "table") != bool(source.table) or not (source.table or source.of_medium(medium)):
        raise InputError(
            f"The model was trained on other features: those of {NOUNS[medium]}s, and {source.title} is not that. "
            f"Apply it to {NOUNS[medium]}s, or train a model on {source.title}."
        )
    if table := source.table:
        for name in table.names:
            report.use(name)
        yield _unlabelled(
            saved, Layout.of_table(table), saved.model.logits(_table_features(table, saved, source.title))
        )
        return
    paths = paths_to_read(source, medium, report)
    results = workers.map(_score_file, [(saved, cache, name, path) for name, path in paths.items()])
    for done, (name, result) in enumerate(zip(paths, results, strict=True), 1):
        if isinstance(result, str):
            report.skip(name, result)
        else:
            layout, logits, warnings = result
            report.use(name, warnings)
            yield _unlabelled(saved, layout, logits)
        progress("Labelling the files", done / len(paths))
    if len(report.skipped) == len(report.statuses):
        raise nothing_usable(source, report)
