"""Where things are kept, and writing that is all or nothing."""

from __future__ import annotations

import errno
import hashlib
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from platformdirs import user_data_path

from gmil_core.errors import InputError

CLOCK_STEP_S = 3  # FAT keeps times to 2 s
PROBES = 4
PROBE_BYTES = 4096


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


def file_stamp(path: Path) -> str:
    """Changes when the file at this path is written to or replaced, even by one of the same size and age."""
    status = path.stat()
    facts = (os.fsencode(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def lasting_stamp(path: Path) -> str | None:
    """A stamp that may stand for the file's content from one run to the next.

    None for a file written so lately that another write could leave its times as they are. Some of the content
    goes in too: two recorders' cards, read in turn, can hold files of the same name, size and time.
    """
    with path.open("rb") as stream:
        status = os.fstat(stream.fileno())
        if min(abs(time.time() - moment) for moment in (status.st_mtime, status.st_ctime)) < CLOCK_STEP_S:
            return None
        facts = (os.fsencode(path.absolute()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        digest = hashlib.sha256(repr(facts).encode())
        for probe in range(PROBES):
            stream.seek(probe * max(0, status.st_size - PROBE_BYTES) // (PROBES - 1))
            digest.update(stream.read(PROBE_BYTES))
    return digest.hexdigest()


def inside(folder: Path, name: str) -> Path:
    """``folder / name``, refusing any name that would lead out of the folder on any system."""
    relative = PureWindowsPath(name)
    if relative.anchor or ".." in relative.parts or not relative.parts or "\0" in name:
        raise InputError(f"The name '{name}' leads outside its folder. Use names relative to the folder.")
    return folder.joinpath(*relative.parts)


def check_not_held(path: Path) -> None:
    """Windows neither opens for writing nor replaces a file that Excel has open."""
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError as error:
        raise InputError(
            f"{path} cannot be replaced: it is open in another program, such as Excel, or is read-only. "
            "Close it, or name another file. No output has been changed."
        ) from error


def check_writable(path: Path) -> None:
    """Fail before a long run rather than after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write, such as {path / 'segments.csv'}.")
    existing = next(folder for folder in path.absolute().parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{path} cannot be written, because {existing} is not a writable folder. Name another place.")
    check_not_held(path)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):  # some network drives have no fsync
            raise
    finally:
        os.close(descriptor)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        _sync(folder, os.O_RDONLY)


def _make_folder_durably(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for made in reversed(missing):
        _sync_folder(made.parent)


def move_durably(source: Path, target: Path) -> None:
    """Rename within one disk, so that a loss of power leaves the old ``target`` or the whole new one."""
    _make_folder_durably(target.parent)
    _sync(source, os.O_RDWR if os.name == "nt" else os.O_RDONLY)  # Windows flushes only what is open for writing
    source.replace(target)
    _sync_folder(target.parent)


def _scratch_prefix(path: Path) -> str:
    return f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}-"


def remove_scratch_files(path: Path) -> None:
    """What killed runs left while they wrote ``path``. No other run may be writing it."""
    for left in path.parent.glob(f"{_scratch_prefix(path)}*.tmp*"):
        left.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, scratch_folder: Path | None = None, *, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` only if the block ends well.

    A cache, which can be made again, may pass ``durable=False`` and not wait for the disk.
    """
    if durable:
        _make_folder_durably(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = (scratch_folder or path.parent) / f"{_scratch_prefix(path)}{secrets.token_hex(6)}.tmp{path.suffix}"
    scratch.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
        if durable:
            move_durably(scratch, path)
        else:
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def explain_os_error(error: OSError) -> str:
    where = f" ({error.filename})" if error.filename else ""
    check = "the free space and the folder's permissions"
    if isinstance(error, FileNotFoundError):
        check = "that it was not moved and that its disk is connected"
    return (
        f"The disk refused: {error.strerror or error}{where}. Earlier results are untouched. "
        f"Check {check}, then try again."
    )
