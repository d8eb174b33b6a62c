"""Unpacking users' ZIP files safely."""

from __future__ import annotations

import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

from gmil_core import limits
from gmil_core.disk import inside, replacing
from gmil_core.errors import InputError
from gmil_core.media.folders import is_clutter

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


def unpack_zip(archive: Path | IO[bytes], title: str, folder: Path, *, durable: bool = True) -> list[str]:
    """Unpack as plain files, after checking every name and the total size. Returns the names."""
    try:
        with zipfile.ZipFile(archive) as opened:
            entries = {entry_name(entry): entry for entry in opened.infolist() if not entry.is_dir()}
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
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{title} is not a whole ZIP file ({error}). Zip the folder again.") from error
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"{title} has a password or unusual compression. Unpack it and name the folder.") from error


def _check_size(title: str, entries: list[zipfile.ZipInfo], folder: Path) -> None:
    size = sum(entry.file_size for entry in entries)
    packed = sum(entry.compress_size for entry in entries)
    mend = "Unpack it yourself and name the folder."
    if len(entries) > limits.ZIP_ENTRIES:
        raise InputError(f"{title} holds {len(entries):,} files; the limit is {limits.ZIP_ENTRIES:,}. {mend}")
    limit = min(limits.ZIP_BYTES, max(limits.ZIP_SMALL_BYTES, limits.ZIP_EXPANSION * packed))
    if size > limit:
        raise InputError(f"{title} would unpack to {size / 1e9:,.1f} GB; its limit is {limit / 1e9:,.1f} GB. {mend}")
    free = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free
    if size > free:
        raise InputError(f"{title} needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB is free. Make room first.")
