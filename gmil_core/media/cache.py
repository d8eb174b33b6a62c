"""Features kept on disk by file content and settings, so that nothing is extracted twice."""

from __future__ import annotations

import hashlib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.disk import replacing
from gmil_core.media.describer import Describer, learn_arrays, with_band
from gmil_core.media.settings import CutSettings, Description
from gmil_core.threads import one_thread

# Filters are learned from the files with the smallest digests: a fair sample that renaming never
# changes, and that adding a file to a large survey seldom does.
FILES_TO_LEARN_FROM = 200


def _load(path: Path) -> dict[str, Array] | None:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None  # missing or damaged: made again


def _store(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def load_description(path: Path) -> Description | None:
    if not (stored := _load(path)):
        return None
    extent, warnings = tuple(stored.pop("extent").tolist()), stored.pop("warnings").tolist()
    return Description(extent=extent, warnings=warnings, **stored)


def store_description(path: Path, description: Description) -> None:
    arrays = {name: value for name, value in vars(description).items() if value is not None}
    _store(path, {**arrays, "warnings": np.array(description.warnings, dtype=str)})


@dataclass(frozen=True)
class FeatureCache:
    folder: Path

    @one_thread()
    def describer(
        self, settings: CutSettings, paths_by_digest: Mapping[str, Path], network: Path | None = None
    ) -> Describer:
        """Learn whatever these settings need from these files."""
        chosen = sorted(paths_by_digest)[:FILES_TO_LEARN_FROM]
        paths = [paths_by_digest[digest] for digest in chosen]
        settings = with_band(settings, paths)
        key = hashlib.sha256("".join([Describer(settings).key, *chosen]).encode()).hexdigest()[:24]
        place = self.folder / "learned" / f"{key}.npz"
        if (learned := _load(place)) is None:
            _store(place, learned := learn_arrays(settings, paths))
        return Describer(settings, learned).with_network(network)

    def describe(self, describer: Describer, path: Path, digest: str) -> Description:
        place = self.folder / describer.key / f"{digest[:32]}.npz"
        if (found := load_description(place)) is None:
            store_description(place, found := describer.describe(path))
        return found
