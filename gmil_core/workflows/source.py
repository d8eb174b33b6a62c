"""The data that a user points to: a folder, a ZIP, one file or a feature table."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gmil_core.disk import home
from gmil_core.errors import InputError
from gmil_core.formats.feature_table import TABLE_SUFFIXES, FeatureTable, read_feature_table
from gmil_core.media.folders import find_media, medium_of, unpack_zip

NOUNS = {"audio": "recording", "photo": "photo", "table": "feature table"}


@dataclass(frozen=True)
class Source:
    title: str
    paths: dict[str, Path] = field(default_factory=dict)
    table: FeatureTable | None = None
    absent: tuple[str, ...] = ()  # files known only by name

    @property
    def names(self) -> list[str]:
        return self.table.names if self.table else [*self.paths, *self.absent]

    @property
    def medium(self) -> str:
        """What most of it is."""
        if self.table:
            return "table"
        counts = Counter(medium_of(path.name) for path in self.paths.values())
        return "photo" if counts["photo"] > counts["audio"] else "audio"

    def of_medium(self, medium: str) -> dict[str, Path]:
        return {name: path for name, path in self.paths.items() if medium_of(path.name) == medium}


def read_source(data: Path, not_features: Sequence[str] = ()) -> Source:
    """Anything but a ZIP."""
    if data.is_dir():
        return Source(data.resolve().name, find_media(data.absolute()))
    if not data.exists():
        raise InputError(f"There is no file or folder {data}. Check the path.")
    if medium_of(data.name):
        return Source(data.name, {data.name: data.absolute()})
    if data.suffix.lower() in TABLE_SUFFIXES:
        return Source(data.name, table=read_feature_table(data, not_features))
    raise InputError(f"{data.name} cannot be used. Name a folder or ZIP of recordings or photos, or a CSV of features.")


def require_files(source: Source) -> Source:
    if not source.names:
        raise InputError(f"{source.title} holds no recordings or photos. Name the folder or ZIP that has them.")
    return source


@contextmanager
def open_source(data: Path, not_features: Sequence[str] = ()) -> Iterator[Source]:
    """A ZIP is unpacked for as long as the block lasts."""
    if not (data.suffix.lower() == ".zip" and data.is_file()):
        yield require_files(read_source(data, not_features))
        return
    home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="unpacked-", dir=home()) as folder:
        unpack_zip(data, data.name, Path(folder))
        yield require_files(Source(data.name, find_media(Path(folder))))
