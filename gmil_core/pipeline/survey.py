"""Cutting and describing all the files of a source."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from gmil_core.bags import Array, Bags
from gmil_core.disk import content_digest
from gmil_core.errors import InputError, UnusableFileError, name_some
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.glances import cannot_open
from gmil_core.media.medium import Medium
from gmil_core.media.segments import FileSegments, Segments
from gmil_core.media.source import Source
from gmil_core.pipeline.model_file import bags_of
from gmil_core.pipeline.report import Report
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress, silent

GONE = "It was deleted or moved during the run, or its disk was disconnected."


@dataclass(frozen=True)
class Survey:
    """The usable files of a source. ``twins`` gives, for each, the first file with the same content."""

    segments: Segments
    bags: Bags
    extractor: Extractor
    report: Report
    contents: Mapping[str, str]  # each file's digest
    twins: Array


def digest_or_reason(path: Path) -> str | UnusableFileError:
    try:
        return content_digest(path)
    except OSError as error:
        return cannot_open(error)


def _cache_key(medium: Medium, path: Path, digest: str) -> str:
    with suppress(OSError):
        if decoding := medium.decoding(path):
            return hashlib.sha256(f"{digest} {decoding}".encode()).hexdigest()
    return digest


def describe_or_reason(cache: FeatureCache, extractor: Extractor, path: Path, digest: str) -> FileSegments | Exception:
    medium = extractor.settings.medium
    try:
        medium.check_cut(path, extractor.settings)
        found = cache.describe(extractor, path, _cache_key(medium, path, digest))
        return replace(found, warnings=[*found.warnings, *medium.cautions(path)])
    except UnusableFileError as error:
        return error if path.exists() else UnusableFileError(GONE)
    except OSError as error:
        return cannot_open(error) if path.exists() else UnusableFileError(GONE)


def paths_to_read(source: Source, medium: Medium, report: Report) -> dict[str, Path]:
    """The files of this medium; the others are reported."""
    paths = source.of_medium(medium)
    if not paths:
        raise InputError(f"{source.title} holds no {medium.noun}s, which these settings are for. Check the path.")
    for name in source.paths.keys() - paths.keys():
        report.skip(name, f"It is not a {medium.noun}, which this run is for.")
    for name, reason in source.passed_over.items():
        report.skip(name, reason)
    return paths


def nothing_usable(source: Source, report: Report) -> InputError:
    first = min(report.skipped, key=lambda name: name in source.passed_over)
    return InputError(f"No file in {source.title} can be used. For example, '{first}': {report.reasons[first][0]}")


def _digests(
    paths: Mapping[str, Path], known: Mapping[str, str], workers: Workers, report: Report, progress: Progress
) -> dict[str, str]:
    digests = {name: known.get(name, "") for name in paths}
    unknown = [name for name in paths if not digests[name]]
    found = workers.map(digest_or_reason, [(paths[name],) for name in unknown])
    for done, (name, digest) in enumerate(zip(unknown, found, strict=True), 1):
        if isinstance(digest, str):
            digests[name] = digest
        else:
            report.skip(name, str(digest))
            del digests[name]
        progress("Looking at the files", done / len(unknown))
    return digests


def load_survey(
    source: Source,
    cut: CutSettings | Extractor,
    cache: FeatureCache,
    workers: Workers,
    progress: Progress = silent,
    network: Path | None = None,
    known_digests: Mapping[str, str] | None = None,
) -> Survey:
    """Given settings, it first learns an extractor from these files."""
    report = Report()
    settings = cut.settings if isinstance(cut, Extractor) else cut
    if ready := source.ready_made():
        for name in source.names:
            report.use(name)
        extractor = Extractor.newest(settings, ready.columns)
        return Survey(ready.segments, ready.bags, extractor, report, source.contents({}), np.arange(len(ready.bags)))

    paths = paths_to_read(source, settings.medium, report)
    if not (digests := _digests(paths, known_digests or {}, workers, report, progress)):
        raise nothing_usable(source, report)

    progress("Learning what the files are like", 0.0)
    by_digest = {_cache_key(settings.medium, paths[name], digest): paths[name] for name, digest in digests.items()}
    extractor = (cut if isinstance(cut, Extractor) else cache.learn(cut, by_digest)).with_network(network)
    tasks = [(paths[name], digest) for name, digest in digests.items()]
    described = {}
    with closing(workers.map(partial(describe_or_reason, cache, extractor), tasks)) as found:
        for done, (name, file) in enumerate(zip(digests, cache.trimming(found), strict=True), 1):
            if isinstance(file, FileSegments):
                described[name] = file
                report.use(name, file.warnings)
            else:
                report.skip(name, str(file))
            progress("Cutting the files into segments", done / len(digests))
    if not described:
        raise nothing_usable(source, report)

    segments = Segments.of_files(settings.medium, described)
    bags = bags_of(extractor, np.concatenate([file.features for file in described.values()]), segments)
    return Survey(segments, bags, extractor, report, digests, _find_twins(described, digests, report))


def _find_twins(described: Mapping[str, FileSegments], digests: Mapping[str, str], report: Report) -> Array:
    """Equal features reveal the same sound or picture even under another header or file type."""
    names = list(described)
    twins = []
    first: dict[str, int] = {}
    for number, (name, file) in enumerate(described.items()):
        varied = len(file.features) and np.ptp(file.features[0]) > 0 and file.features.any(axis=0).mean() > 0.5
        key = hashlib.sha256(file.features.tobytes()).hexdigest() if varied else digests[name]
        twins.append(first.setdefault(key, number))
        if twins[-1] != number:
            report.warn(name, f"It has the same content as {name_some([names[twins[-1]]])}.")
    return np.array(twins)
