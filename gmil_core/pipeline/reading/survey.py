"""Cutting and describing the files of a source."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from gmil_core.bags import Array, Bags
from gmil_core.errors import InputError, UnusableFileError, name_some
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.segments import FileSegments
from gmil_core.media.sources.headers import cannot_open
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.model_file import bags_of
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.pipeline.report import Report
from gmil_core.progress import Progress, silent

GONE = "It was deleted or moved during the run, or its disk was disconnected."
SAME_CONTENT = "It has the same content as"
CUTTING = "Cutting the files into segments"


@dataclass(frozen=True)
class Survey:
    """Files with their features. ``originals`` gives, for each, the first file with the same content."""

    segments: Segments
    bags: Bags
    extractor: Extractor
    report: Report
    contents: Mapping[str, str]  # each file's digest
    originals: Array


def digest_or_reason(cache: FeatureCache, path: Path) -> str | UnusableFileError:
    try:
        return cache.digest(path)
    except OSError as error:
        return cannot_open(error)


def describe_or_reason(cache: FeatureCache, extractor: Extractor, path: Path, digest: str) -> FileSegments | Exception:
    """The ``digest`` is blank if it is not known."""
    medium = extractor.settings.medium
    try:
        medium.check_cut(path, extractor.settings)
        found = cache.describe(extractor, path, digest)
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


def nothing_usable(source: Source, report: Report, among: Collection[str] | None = None) -> InputError:
    """``among`` are the files with a label or verdict, if only they were tried."""
    which = "file" if among is None or len(report.skipped) >= len(source.names) else "labelled file"
    skipped = sorted(report.skipped, key=lambda name: (name not in (among or ()), name in source.passed_over))
    example = f" For example, '{skipped[0]}': {report.reasons[skipped[0]][0]}" if skipped else " Label some first."
    return InputError(f"No {which} in {source.title} can be used.{example}")


def _digests(
    paths: Mapping[str, Path],
    known: Mapping[str, str],
    cache: FeatureCache,
    workers: Workers,
    report: Report,
    progress: Progress,
) -> dict[str, str]:
    digests = {name: known.get(name, "") for name in paths}
    unknown = [name for name in paths if not digests[name]]
    found = workers.map(partial(digest_or_reason, cache), [(paths[name],) for name in unknown])
    for done, (name, digest) in enumerate(zip(unknown, found, strict=True), 1):
        if isinstance(digest, str):
            digests[name] = digest
        else:
            report.skip(name, str(digest))
            del digests[name]
        progress("Looking at the files", done / len(unknown))
    return digests


class DuplicateIndex:
    """Warns of files that have the same content."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._first: dict[str, str] = {}

    def first_like(self, name: str, content: str) -> str:
        if (first := self._first.setdefault(content or name, name)) != name:
            self._report.warn(name, f"{SAME_CONTENT} {name_some([first])}.")
        return first


def content_by_features(features: Array) -> str:
    """Equal features reveal the same sound or picture even under another header or file type. Blank if too plain."""
    varied = len(features) and np.ptp(features[0]) > 0 and features.any(axis=0).mean() > 0.5
    return hashlib.sha256(features.tobytes()).hexdigest() if varied else ""


@dataclass(frozen=True)
class SurveyReader:
    """Describes any of a source's files on request, so that a caller holds only those that it needs."""

    source: Source
    extractor: Extractor
    cache: FeatureCache
    workers: Workers
    report: Report
    paths: Mapping[str, Path]
    contents: Mapping[str, str]  # the digests that are known

    @classmethod
    def open(
        cls,
        source: Source,
        cut: CutSettings | Extractor,
        cache: FeatureCache,
        workers: Workers,
        progress: Progress = silent,
        network: Path | None = None,
        known_digests: Mapping[str, str] | None = None,
        *,
        digest_all: bool = True,
    ) -> SurveyReader:
        """Given settings, it first learns an extractor from these files."""
        settings = cut.settings if isinstance(cut, Extractor) else cut
        reader = cls.listing(source, settings, cache, workers, progress, known_digests, digest_all=digest_all)
        return reader.ready(cut, network, progress)

    @classmethod
    def listing(
        cls,
        source: Source,
        settings: CutSettings,
        cache: FeatureCache,
        workers: Workers,
        progress: Progress = silent,
        known_digests: Mapping[str, str] | None = None,
        *,
        digest_all: bool = True,
    ) -> SurveyReader:
        """It knows the files and their digests, but describes none until it is made ``ready``."""
        report = Report()
        if ready := source.precomputed():
            for name in source.names:
                report.use(name)
            extractor = Extractor.newest(settings, ready.columns)
            return cls(source, extractor, cache, workers, report, {}, source.contents({}))

        paths = paths_to_read(source, settings.medium, report)
        digests = known_digests or {}
        if digest_all or source.archive:  # a ZIP is unpacked anew for each run, so its files' stamps do not last
            if not (digests := _digests(paths, digests, cache, workers, report, progress)):
                raise nothing_usable(source, report)
            paths = {name: paths[name] for name in digests}
        return cls(source, Extractor.newest(settings), cache, workers, report, paths, digests)

    def ready(self, cut: CutSettings | Extractor, network: Path | None, progress: Progress = silent) -> SurveyReader:
        """With this extractor, or with one that it learns from the files for these settings."""
        if self.source.precomputed():
            return self
        if not isinstance(cut, Extractor):
            progress("Learning what the files are like", 0.0)
            cut = self.cache.learn(cut, {digest: self.paths[name] for name, digest in self.contents.items()})
        return replace(self, extractor=cut.with_network(network))

    def described(
        self, names: Collection[str] | None = None, progress: Progress = silent, stage: str = CUTTING
    ) -> Generator[tuple[str, FileSegments], None, None]:
        """The usable ones of these files, or of all, in the source's order. The report learns of the others."""
        if ready := self.source.precomputed():
            for number, name in enumerate(ready.segments.names):
                rows = ready.segments.rows(number)
                if names is None or name in names:
                    yield name, FileSegments(ready.segments.boxes[rows], ready.bags.features[rows], (0, 0))
            return
        chosen = [name for name in self.paths if names is None or name in names]
        tasks = [(self.paths[name], self.contents.get(name, "")) for name in chosen]
        with closing(self.workers.map(partial(describe_or_reason, self.cache, self.extractor), tasks)) as found:
            for done, (name, file) in enumerate(zip(chosen, self.cache.trimming(found), strict=True), 1):
                if isinstance(file, FileSegments):
                    self.report.use(name, file.warnings)
                    yield name, file
                else:
                    self.report.skip(name, str(file))
                progress(stage, done / len(chosen))

    def segments(self, names: Collection[str], progress: Progress = silent) -> Segments:
        """How these files are cut. A table comes whole."""
        if ready := self.source.precomputed():
            return ready.segments
        bare = {name: replace(file, features=np.zeros(0)) for name, file in self.described(names, progress)}
        return Segments.of_files(self.extractor.settings.medium, bare)

    def load(self, names: Collection[str] | None = None, progress: Progress = silent) -> Survey:
        """These files, or all, with their features in memory. A table comes whole."""
        report = self.report
        if ready := self.source.precomputed():
            return Survey(ready.segments, ready.bags, self.extractor, report, self.contents, np.arange(len(ready.bags)))
        if not (described := dict(self.described(names, progress))):
            raise nothing_usable(self.source, report, names)
        originals = DuplicateIndex(report)
        numbers = {name: number for number, name in enumerate(described)}
        firsts = [
            numbers[originals.first_like(name, content_by_features(file.features) or self.contents.get(name, ""))]
            for name, file in described.items()
        ]
        segments = Segments.of_files(self.extractor.settings.medium, described)
        bags = bags_of(self.extractor, np.concatenate([file.features for file in described.values()]), segments)
        return Survey(segments, bags, self.extractor, report, self.contents, np.array(firsts))
