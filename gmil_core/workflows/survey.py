"""Cutting and describing all the files of a source."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gmil_core.bags import Array, Bags, offsets_of, rows_of
from gmil_core.disk import content_digest
from gmil_core.errors import InputError, UnusableFileError, name_some
from gmil_core.formats.feature_table import FeatureTable
from gmil_core.media.cache import FeatureCache
from gmil_core.media.describer import Describer
from gmil_core.media.settings import CutSettings, Description
from gmil_core.progress import Progress, silent
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import NOUNS, Source
from gmil_core.workflows.workers import Workers


@dataclass(frozen=True)
class Layout:
    """Where every segment is. Boxes and extents are as in ``Description``; a table's boxes have no columns."""

    medium: str
    names: list[str]
    offsets: Array
    boxes: Array
    extents: Array
    regions: Sequence[Array] = ()

    @classmethod
    def of_files(cls, medium: str, described: Mapping[str, Description]) -> Layout:
        files = described.values()
        offsets, extents = offsets_of([len(file.boxes) for file in files]), np.array([file.extent for file in files])
        regions = [file.regions for file in files if file.regions is not None]
        return cls(medium, list(described), offsets, np.concatenate([file.boxes for file in files]), extents, regions)

    @classmethod
    def joined(cls, parts: Sequence[Layout]) -> Layout:
        sizes, boxes, extents = (
            np.concatenate([getattr(p, name) for p in parts]) for name in ("sizes", "boxes", "extents")
        )
        names, regions = (
            [name for part in parts for name in part.names],
            [each for part in parts for each in part.regions],
        )
        return cls(parts[0].medium, names, offsets_of(sizes), boxes, extents, regions)

    @classmethod
    def of_table(cls, table: FeatureTable) -> Layout:
        offsets = table.bags.offsets
        return cls("table", table.names, offsets, np.zeros((offsets[-1], 0)), np.zeros((len(table.names), 2)))

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def rows(self, file: int) -> slice:
        return slice(int(self.offsets[file]), int(self.offsets[file + 1]))

    def take(self, chosen: Array) -> Layout:
        names, rows = [self.names[file] for file in chosen], rows_of(self.offsets, chosen)
        regions = [self.regions[file] for file in chosen] if self.regions else ()
        return Layout(
            self.medium, names, offsets_of(self.sizes[chosen]), self.boxes[rows], self.extents[chosen], regions
        )


@dataclass(frozen=True)
class Survey:
    """The usable files of a source. ``twins`` gives, for each, the first file with the same content."""

    layout: Layout
    bags: Bags
    describer: Describer
    report: Report
    digests: dict[str, str]
    twins: Array


def digest_or_reason(path: Path) -> str | UnusableFileError:
    try:
        return content_digest(path)
    except OSError as error:
        return UnusableFileError(f"It cannot be opened: {error.strerror}.")


def describe_or_reason(cache: FeatureCache, describer: Describer, path: Path, digest: str) -> Description | Exception:
    try:
        return cache.describe(describer, path, digest)
    except UnusableFileError as error:
        return error


def paths_to_read(source: Source, medium: str, report: Report) -> dict[str, Path]:
    """The files of this medium; the others are reported."""
    paths = source.of_medium(medium)
    if not paths:
        raise InputError(f"{source.title} holds no {NOUNS[medium]}s, which these settings are for. Check the path.")
    for name in source.paths.keys() - paths.keys():
        report.skip(name, f"It is not a {NOUNS[medium]}, which this run is for.")
    return paths


def nothing_usable(source: Source, report: Report) -> InputError:
    first = report.skipped[0]
    return InputError(f"No file in {source.title} can be used. For example, '{first}': {report.reasons[first][0]}")


def load_survey(
    source: Source,
    settings: CutSettings,
    cache: FeatureCache,
    workers: Workers,
    progress: Progress = silent,
    network: Path | None = None,
) -> Survey:
    report = Report()
    if table := source.table:
        for name in table.names:
            report.use(name)
        describer = Describer(CutSettings("rows"), columns=table.columns)
        return Survey(Layout.of_table(table), table.bags, describer, report, {}, np.arange(len(table.names)))

    paths, digests = paths_to_read(source, settings.medium, report), {}
    found = workers.map(digest_or_reason, [(path,) for path in paths.values()])
    for done, (name, digest) in enumerate(zip(paths, found, strict=True), 1):
        if isinstance(digest, str):
            digests[name] = digest
        else:
            report.skip(name, str(digest))
        progress("Looking at the files", done / len(paths))
    if not digests:
        raise nothing_usable(source, report)

    progress("Learning what the files are like", 0.0)
    describer, described = (
        cache.describer(settings, {digest: paths[name] for name, digest in digests.items()}, network),
        {},
    )
    found = workers.map(
        partial(describe_or_reason, cache, describer), [(paths[name], digests[name]) for name in digests]
    )
    for done, (name, description) in enumerate(zip(digests, found, strict=True), 1):
        if isinstance(description, Description):
            described[name] = description
            report.use(name, description.warnings)
        else:
            report.skip(name, str(description))
        progress("Cutting the files into segments", done / len(digests))
    if not described:
        raise nothing_usable(source, report)

    layout = Layout.of_files(settings.medium, described)
    bags = Bags(np.concatenate([file.features for file in described.values()]), layout.offsets)
    return Survey(layout, bags, describer, report, digests, _find_twins(described, digests, report))


def _find_twins(described: Mapping[str, Description], digests: Mapping[str, str], report: Report) -> Array:
    """Equal features reveal the same sound or picture even under another header or file type."""
    names, twins = list(described), []
    first: dict[str, int] = {}
    for number, (name, file) in enumerate(described.items()):
        varied = len(file.features) and np.ptp(file.features[0]) > 0 and file.features.any(axis=0).mean() > 0.5
        key = hashlib.sha256(file.features.tobytes()).hexdigest() if varied else digests[name]
        twins.append(first.setdefault(key, number))
        if twins[-1] != number:
            report.warn(name, f"It has the same content as {name_some([names[twins[-1]]])}.")
    return np.array(twins)
