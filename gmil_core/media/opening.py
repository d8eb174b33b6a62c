"""From a path to a source: a folder, a ZIP, one file or a feature table."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gmil_core.disk import home
from gmil_core.errors import InputError
from gmil_core.media.sources.folders import medium_of
from gmil_core.media.sources.source import Source, require_files
from gmil_core.media.sources.zips import unpack_zip
from gmil_core.media.table.reading import TABLE_SUFFIXES, read_feature_table
from gmil_core.media.table.source import TableSource


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def read_source(data: Path, not_features: Sequence[str] = ()) -> Source:
    """Anything but a ZIP."""
    if data.is_dir():
        return Source.of_folder(data.resolve().name, data.absolute())
    if not data.exists():
        raise InputError(f"There is no file or folder {data}. Check the path.")
    if medium_of(data.name):
        return Source(data.name, {data.name: data.absolute()})
    if data.suffix.lower() in TABLE_SUFFIXES:
        return TableSource(data.name, path=data.absolute(), table=read_feature_table(data, not_features))
    raise InputError(f"{data.name} cannot be used. Name a folder or ZIP of recordings or photos, or a CSV of features.")


@contextmanager
def open_source(data: Path, not_features: Sequence[str] = (), run_name: str | None = None) -> Iterator[Source]:
    """A ZIP is unpacked for as long as the block lasts. What a killed run of the same name left is cleared away."""
    if not is_zip(data):
        yield require_files(read_source(data, not_features))
        return
    home().mkdir(parents=True, exist_ok=True)
    for left in home().glob(f"unpacked-{run_name}-*") if run_name else ():
        shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"unpacked-{run_name or ''}-", dir=home()) as folder:
        unpack_zip(data, data.name, Path(folder), durable=False)
        yield require_files(Source.of_folder(data.name, Path(folder), data.absolute()))
