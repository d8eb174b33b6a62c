"""Where things are kept, and writing that is all or nothing."""

from __future__ import annotations

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from platformdirs import user_data_path

from gmil_core.errors import InputError


def home() -> Path:
    """The folder of projects and caches."""
    return Path(os.environ.get("GMIL_HOME") or user_data_path("gmil", appauthor=False)).expanduser().resolve()


def app_root() -> Path:
    """The folder with app.py, pages/ and sample_data/: inside the package when installed from a wheel."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app" / "app.py").exists() else package.parent


def content_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def inside(folder: Path, name: str) -> Path:
    """``folder / name``, refusing any name that would lead out of the folder on any system."""
    relative = PureWindowsPath(name)
    if relative.anchor or ".." in relative.parts or not relative.parts or "\0" in name:
        raise InputError(f"The name '{name}' leads outside its folder. Use names relative to the folder.")
    return folder.joinpath(*relative.parts)


def check_writable(path: Path) -> None:
    """Fail before a long run rather than after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write, such as {path / 'segments.csv'}.")
    existing = next(folder for folder in path.absolute().parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{path} cannot be written, because {existing} is not a writable folder. Name another place.")


@contextmanager
def replacing(path: Path, scratch_folder: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = (scratch_folder or path.parent) / f".{secrets.token_hex(6)}.tmp{path.suffix}"
    scratch.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into ``folder`` only if the block ends well."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=folder) as scratch:
        yield Path(scratch)
        for path in [path for path in Path(scratch).rglob("*") if path.is_file()]:
            (target := folder / path.relative_to(scratch)).parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


def explain_os_error(error: OSError) -> str:
    where = f" ({error.filename})" if error.filename else ""
    return (
        f"The disk refused: {error.strerror or error}{where}. Earlier results are untouched. "
        "Check the free space and the folder's permissions, then try again."
    )
