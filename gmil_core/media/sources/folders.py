"""Finding the recordings and photos in a folder."""

from __future__ import annotations

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from gmil_core.errors import InputError
from gmil_core.media.catalog import media_by_suffix
from gmil_core.media.medium import Medium

ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")
VIDEOS = (".mp4", ".mov", ".avi", ".mkv", ".mts", ".webm", ".3gp")
PASSED_OVER = {
    **dict.fromkeys(ARCHIVES, "It is an archive, whose files are not read. Unpack it here, or add it by itself."),
    **dict.fromkeys(VIDEOS, "It is a video. Save its sound as WAV, or its frames as JPEG."),
    ".sud": "It is a SoundTrap's packed file. Convert it to WAV with the recorder's own program.",
    ".zc": "It holds zero crossings, not sound. Use the full-spectrum recordings.",
    ".lnk": "It is a shortcut, which is not followed. Put the files themselves here.",
}
LINKED_FOLDER = "It is a link to a folder, which is not followed. Put the folder itself here, or name it by itself."
BROKEN_LINK = "It is a link to something that is not there. Connect its disk."
BOOKKEEPING = ("thumbs.db", "desktop.ini", "config.txt")


@dataclass(frozen=True)
class Listing:
    """By relative name. ``passed_over`` has the reason for what may hold data but is not read."""

    media: dict[str, Path] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)


def medium_of(name: str) -> Medium | None:
    return media_by_suffix().get(PurePosixPath(name).suffix.lower())


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders."""
    return any(
        part.startswith(".") or part in ("__MACOSX", "$RECYCLE.BIN", "System Volume Information")
        for part in name.split("/")
    )


def _readable(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", "backslashreplace"))


def list_folder(folder: Path) -> Listing:
    """Everything below ``folder`` but clutter, sorted."""

    def refuse(error: OSError) -> None:
        if error.filename == str(folder) or not str(error.filename).endswith("lost+found"):
            raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}. Check its permissions.")

    found = Listing()
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_clutter(name)]
        found.folders.append(Path(parent))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for linked in (name for name in folders if Path(parent, name).is_symlink()):
            found.passed_over[_readable(prefix + linked)] = LINKED_FOLDER
        for file in sorted(file for file in files if not is_clutter(file)):
            name = _readable(prefix + file)
            path = Path(parent, file)
            if medium_of(file):
                while name in found.media:  # two spellings of one accent, side by side
                    name += "~"
                found.media[name] = path
            elif reason := PASSED_OVER.get(path.suffix.lower()) or (not path.exists() and BROKEN_LINK):
                found.passed_over[name] = reason
            elif file.lower() not in BOOKKEEPING:
                found.ignored.append(name)
    passed_over = dict(sorted(found.passed_over.items()))
    return Listing(dict(sorted(found.media.items())), passed_over, sorted(found.ignored), found.folders)
