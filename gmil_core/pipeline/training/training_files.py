"""The features that training needs, and no more: labelled files whole, and of the others what lies around a check."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from gmil_core.bags import Array
from gmil_core.media.medium import Segments
from gmil_core.media.segments import FileSegments
from gmil_core.model.learning.starting_model import ORDINARY_ROWS
from gmil_core.pipeline.reading.survey import CUTTING, SurveyReader
from gmil_core.progress import Progress, silent

KEPT_BYTES = 100_000_000  # so that a small survey is read only once
SAMPLED_FILES = 100


class TrainingFiles:
    """All species of a run share one, as do all rounds of checking."""

    def __init__(self, reader: SurveyReader) -> None:
        self.reader = reader
        self._kept: dict[str, FileSegments] = {}
        self._kept_bytes = 0
        self._ordinary: Array | None = None
        self._lock = threading.RLock()

    def _keep(self, name: str, file: FileSegments) -> None:
        """What was used longest ago makes room."""
        if self._kept.pop(name, None) is None:
            self._kept_bytes += file.features.nbytes
        self._kept[name] = file
        while self._kept_bytes > KEPT_BYTES:
            self._kept_bytes -= self._kept.pop(next(iter(self._kept))).features.nbytes

    def described(self, names: Collection[str], progress: Progress = silent) -> Iterator[tuple[str, FileSegments]]:
        """The usable ones of these files, in the source's order."""
        reader = self.reader
        with self._lock:
            kept = {name: self._kept[name] for name in names if name in self._kept}
        with closing(reader.described(set(names) - kept.keys(), progress, CUTTING)) as fresh:
            ahead = next(fresh, None)
            for name in reader.paths:
                if (file := kept.get(name)) is None:
                    if not ahead or ahead[0] != name:
                        continue
                    file = ahead[1]
                    ahead = next(fresh, None)
                with self._lock:
                    self._keep(name, file)
                yield name, file

    def segments(self, names: Collection[str], progress: Progress = silent) -> Segments:
        """How these files are cut. A table comes whole."""
        if ready := self.reader.source.precomputed():
            return ready.segments
        bare = {name: replace(file, features=np.zeros(0)) for name, file in self.described(names, progress)}
        return Segments.of_files(self.reader.extractor.settings.medium, bare)

    def features(self, segments: Segments, wanted: Array) -> Array:
        """Of the ``wanted`` rows, which is a mask."""
        if ready := self.reader.source.precomputed():
            return ready.bags.features[wanted]
        masks = {name: own for file, name in enumerate(segments.names) if (own := wanted[segments.rows(file)]).any()}
        parts = [file.features[masks[name]] for name, file in self.described(masks)]
        return np.concatenate(parts) if parts else self.ordinary()[:0]

    def ordinary(self, progress: Progress = silent) -> Array:
        """A sample of all segments. Files are taken in the order of their digests, which renaming never changes."""
        if ready := self.reader.source.precomputed():
            return ready.bags.features
        with self._lock:
            if self._ordinary is None:
                contents = self.reader.contents
                order = sorted(self.reader.paths, key=lambda name: contents.get(name, name))
                each = -(-ORDINARY_ROWS // min(len(order), SAMPLED_FILES))
                sample: dict[str, Array] = {}
                for start in range(0, len(order), SAMPLED_FILES):
                    for name, file in self.described(order[start : start + SAMPLED_FILES], progress):
                        count = len(file.features)
                        sample[name] = file.features[np.arange(min(each, count)) * count // max(min(each, count), 1)]
                    if 2 * sum(map(len, sample.values())) >= ORDINARY_ROWS:
                        break
                self._ordinary = np.concatenate([sample[name] for name in order if name in sample])
            return self._ordinary
