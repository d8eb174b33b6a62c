"""One run at a time writes an output."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gmil_core.disk import remove_scratch_files
from gmil_core.errors import InputError


def _remove(*paths: Path) -> None:
    """Files, and folders that are empty."""
    for path in paths:
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()


def _claim(path: Path, stack: ExitStack) -> None:
    marker = path.parent / f".{path.name}.lock"
    lock = FileLock(marker, timeout=0)  # the system lets go of it when a run is killed
    stack.callback(_remove, *(folder for folder in path.parents if not folder.exists()))
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(
            f"Another gmil run is writing {path}. Wait until it has ended, or name another output."
        ) from error
    except (OSError, NotImplementedError):  # a disk that has no locks, or a folder's parent that is not ours
        _remove(marker)
        return
    stack.callback(_remove, marker)
    stack.callback(lock.release)
    remove_scratch_files(path)


@contextmanager
def claiming(outputs: Iterable[Path]) -> Iterator[None]:
    with ExitStack() as stack:
        for path in sorted({path.resolve() for path in outputs}):
            _claim(path, stack)
        yield
