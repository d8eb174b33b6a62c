"""Unpacking users' ZIP files safely."""

from __future__ import annotations

import io
import math
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gmil_core import limits
from gmil_core.disk import inside, replacing
from gmil_core.errors import InputError, name_some, sizes_in_words
from gmil_core.formats.cells import check_size
from gmil_core.media.sources.folders import is_clutter

UTF8_NAMES = 0x800


def entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    name = entry.filename
    if not entry.flag_bits & UTF8_NAMES:
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = entry.filename
    return name.replace("\\", "/").removeprefix("./")


def _entries(title: str, opened: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files = [(entry_name(entry), entry) for entry in opened.infolist()]
    entries = {name: entry for name, entry in files if not name.endswith("/")}
    lost = {name for name, entry in files if name in entries and entries[name].CRC != entry.CRC}
    if lost := {name for name in lost if not is_clutter(name)}:
        raise InputError(
            f"{title} holds different files under one name, {name_some(sorted(lost))}. Zip the folder again."
        )
    return entries


@contextmanager
def _opened(archive: Path | IO[bytes], title: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as opened:
            yield opened
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{title} is not a whole ZIP file ({error}). Zip the folder again.") from error
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"{title} has a password or unusual compression. Unpack it and name the folder.") from error


def texts_in_zip(content: bytes, title: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """The files with these endings, by name. Together they may be as large as a sheet."""
    with _opened(io.BytesIO(content), title) as opened:
        entries = sorted(_entries(title, opened).items())
        wanted = {name: entry for name, entry in entries if name.lower().endswith(suffixes) and not is_clutter(name)}
        check_size(f"{title}, unpacked,", sum(entry.file_size for entry in wanted.values()), limits.SHEET_BYTES)
        return {name: opened.read(entry) for name, entry in wanted.items()}


def unpack_zip(archive: Path | IO[bytes], title: str, folder: Path, *, durable: bool = True) -> list[str]:
    """Unpack as plain files, after checking every name and the total size. Returns the names."""
    with _opened(archive, title) as opened:
        entries = _entries(title, opened)
        _check_size(title, list(entries.values()), folder)
        try:
            targets = {name: inside(folder, name) for name in entries}
        except InputError as error:
            raise InputError(f"{title} was refused. {error}") from error
        wanted = [name for name in entries if not is_clutter(name)]
        for name in wanted:
            with (
                opened.open(entries[name]) as source,
                replacing(targets[name], durable=durable) as new,
                new.open("wb") as out,
            ):
                shutil.copyfileobj(source, out)
        return wanted


def _check_size(title: str, entries: list[zipfile.ZipInfo], folder: Path) -> None:
    size = sum(entry.file_size for entry in entries)
    packed = sum(entry.compress_size for entry in entries)
    mend = "Unpack it yourself and name the folder."
    if len(entries) > limits.ZIP_ENTRIES:
        raise InputError(f"{title} holds {len(entries):,} files; the limit is {limits.ZIP_ENTRIES:,}. {mend}")
    if size > limits.ZIP_BYTES:
        unpacked, limit = sizes_in_words(size, limits.ZIP_BYTES)
        raise InputError(f"{title} would unpack to {unpacked}; the limit is {limit}. {mend}")
    if size > max(limits.ZIP_SMALL_BYTES, limits.ZIP_EXPANSION * packed):
        unpacked, small = sizes_in_words(size, limits.ZIP_SMALL_BYTES)
        raise InputError(
            f"{title} would unpack to {unpacked}, {math.ceil(size / max(packed, 1)):,} times its own size; "
            f"above {small}, the limit is {limits.ZIP_EXPANSION:,} times. {mend}"
        )
    free = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free
    if size > free:
        needed, room = sizes_in_words(size, free)
        raise InputError(f"{title} needs {needed}, but only {room} is free. Make room first.")
