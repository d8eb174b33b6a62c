"""Features kept on disk by file content and settings, so that nothing is extracted twice."""

from __future__ import annotations

import hashlib
import os
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.disk import content_digest, lasting_stamp, replacing
from gmil_core.errors import InputError
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.segments import FileSegments
from gmil_core.threads import one_thread

# Filters are learned from the files with the smallest digests: a fair sample that renaming never changes.
FILES_TO_LEARN_FROM = 200
LIMIT_VARIABLE = "GMIL_CACHE_GB"
TRIM_EVERY_S = 30
QUICK_TO_DIGEST_BYTES = 2**19

Item = TypeVar("Item")


def _load(path: Path) -> dict[str, Array] | None:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None  # missing or damaged: made again
    with suppress(OSError):
        os.utime(path)  # what was used last is trimmed last
    return arrays


def _store(path: Path, arrays: Mapping[str, Any]) -> None:
    # What cannot be kept is made again next time.
    with suppress(OSError), replacing(path, durable=False) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def load_segments(path: Path) -> FileSegments | None:
    if not (stored := _load(path)):
        return None
    extent = tuple(stored.pop("extent").tolist())
    warnings = stored.pop("warnings").tolist()
    return FileSegments(extent=extent, warnings=warnings, **stored)


def store_segments(path: Path, found: FileSegments) -> None:
    arrays = {name: value for name, value in vars(found).items() if value is not None}
    _store(path, {**arrays, "warnings": np.array(found.warnings, dtype=str)})


def _stamp(path: Path) -> str | None:
    return lasting_stamp(path) if path.stat().st_size > QUICK_TO_DIGEST_BYTES else None


def _limit_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE)
    try:
        return float(text) * 1e9 if text else limits.CACHE_BYTES
    except ValueError as error:
        raise InputError(f"{LIMIT_VARIABLE} is '{text}'. Set it to a number of gigabytes, such as 20.") from error


@dataclass(frozen=True)
class FeatureCache:
    folder: Path

    @one_thread()
    def learn(self, settings: CutSettings, paths_by_digest: Mapping[str, Path]) -> Extractor:
        """Learn whatever these settings need from these files."""
        chosen = sorted(paths_by_digest)[:FILES_TO_LEARN_FROM]
        paths = [paths_by_digest[digest] for digest in chosen]
        blank = Extractor.newest(settings.medium.with_defaults(settings, paths))
        key = hashlib.sha256("".join([blank.key, *chosen]).encode()).hexdigest()[:24]
        place = self.folder / "learned" / f"{key}.npz"
        if (learned := _load(place)) is None:
            _store(place, learned := blank.segmenter.learn(paths, blank.settings))
        return replace(blank, learned=learned)

    def remembered(self, key: str, measure: Callable[[], Array]) -> Array:
        """A measurement, made only if none is kept under this key."""
        place = self.folder / "measured" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
        if (stored := _load(place)) is None:
            _store(place, stored := {"values": measure()})
        return stored["values"]

    def _known_digest(self, stamp: str | None) -> str:
        return str(known["digest"]) if stamp and (known := _load(self.folder / "digests" / f"{stamp}.npz")) else ""

    def digest(self, path: Path) -> str:
        """The file's SHA-256, which is worked out only once while the file stays as it is."""
        if not (digest := self._known_digest(stamp := _stamp(path))):
            digest = content_digest(path)
            if stamp:
                _store(self.folder / "digests" / f"{stamp}.npz", {"digest": np.array(digest)})
        return digest

    def describe(self, extractor: Extractor, path: Path, digest: str = "") -> FileSegments:
        """With no ``digest``, built-in features are kept by the file's stamp, as digesting would add a fifth."""
        stamp = _stamp(path)
        if not digest:
            digest = self._known_digest(stamp) if stamp and not extractor.embedder.pretrained else self.digest(path)
        places = [self.folder / extractor.key / f"{key[:32]}.npz" for key in (digest, stamp) if key]
        place = next(filter(Path.exists, places), places[0])
        if (found := load_segments(place)) is None:
            store_segments(place, found := extractor.describe(path))
        return found

    def trim(self) -> None:
        """Remove what was used longest ago, until the rest is within the limit."""
        entries = []
        found = []
        with suppress(OSError):  # the cache may be deleted at any moment
            found = list(self.folder.glob("*/[!.]*.npz"))
        for path in found:
            with suppress(OSError):  # another run may be trimming too
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        excess = sum(size for _, size, _ in entries) - _limit_bytes()
        for _, size, path in sorted(entries):
            if excess <= 0:
                break
            with suppress(OSError):
                path.unlink()
            excess -= size

    def trimming(self, results: Iterable[Item]) -> Iterator[Item]:
        """Pass on the results of work that fills the cache, and keep the cache within its limit meanwhile."""
        _limit_bytes()  # a bad limit is refused before the work
        due = time.monotonic() + TRIM_EVERY_S
        for result in results:
            yield result
            if time.monotonic() > due:
                self.trim()
                due = time.monotonic() + TRIM_EVERY_S
        self.trim()
