"""Finding the recordings and photos in a folder or a ZIP."""

from __future__ import annotations

import os
import shutil
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from gmil_core import limits
from gmil_core.disk import inside, replacing
from gmil_core.errors import InputError

# Formats that cannot be read are listed too, so that such files are reported and not passed over.
SUFFIXES = {
    "audio": "wav wave rf64 w64 bwf flac ogg oga opus mp3 aif aiff aifc caf au m4a aac wma wac w4v amr",
    "photo": "jpg jpeg jfif png tif tiff bmp webp gif heic heif avif cr2 cr3 nef arw dng",
}
MEDIUM_OF_SUFFIX = {f".{suffix}": medium for medium, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
UTF8_NAMES = 0x800


def medium_of(name: str) -> str | None:
    return MEDIUM_OF_SUFFIX.get(PurePosixPath(name).suffix.lower())


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders."""
    return any(
        part.startswith(".") or part in ("__MACOSX", "$RECYCLE.BIN", "System Volume Information")
        for part in name.split("/")
    )


def find_media(folder: Path) -> dict[str, Path]:
    """Every recording and photo below ``folder``, by relative name, sorted."""

    def refuse(error: OSError) -> None:
        if error.filename == str(folder) or not str(error.filename).endswith("lost+found"):
            raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}. Check its permissions.")

    found: dict[str, Path] = {}
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_clutter(name)]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for file in sorted(files):
            if medium_of(file) and not is_clutter(file):
                name = unicodedata.normalize("NFC", os.fsencode(prefix + file).decode("utf-8", "backslashreplace"))
                while name in found:  # two spellings of one accent, side by side
                    name += "~"
                found[name] = Path(parent, file)
    return dict(sorted(found.items()))


def entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    name = entry.filename
    if not entry.flag_bits & UTF8_NAMES:
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = entry.filename
    return name.replace("\\", "/").removeprefix("./")


def unpack_zip(archive: Path | IO[bytes], title: str, folder: Path) -> list[str]:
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
                with opened.open(entries[name]) as source, replacing(targets[name]) as new, new.open("wb") as out:
                    shutil.copyfileobj(source, out)
            return wanted
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{title} is not a whole ZIP file ({error}). Zip the folder again.") from error
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"{title} has a password or unusual compression. Unpack it and name the folder.") from error


def _check_size(title: str, entries: list[zipfile.ZipInfo], folder: Path) -> None:
    size, packed = sum(entry.file_size for entry in entries), sum(entry.compress_size for entry in entries)
    mend = "Unpack it yourself and name the folder."
    if len(entries) > limits.ZIP_ENTRIES:
        raise InputError(f"{title} holds {len(entries):,} files; the limit is {limits.ZIP_ENTRIES:,}. {mend}")
    limit = min(limits.ZIP_BYTES, max(limits.ZIP_SMALL_BYTES, limits.ZIP_EXPANSION * packed))
    if size > limit:
        raise InputError(f"{title} would unpack to {size / 1e9:,.1f} GB; its limit is {limit / 1e9:,.1f} GB. {mend}")
    free = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free
    if size > free:
        raise InputError(f"{title} needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB is free. Make room first.")
