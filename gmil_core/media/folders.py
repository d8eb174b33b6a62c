"""Finding the recordings and photos in a folder."""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path, PurePosixPath

from gmil_core.errors import InputError
from gmil_core.media.catalog import media_by_suffix
from gmil_core.media.medium import Medium


def medium_of(name: str) -> Medium | None:
    return media_by_suffix().get(PurePosixPath(name).suffix.lower())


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
