"""Arrays that are too large for memory: written part by part, named by their content, and mapped when read."""

from __future__ import annotations

import hashlib
import math
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypedDict
from weakref import WeakValueDictionary

import numpy as np

from gmil_core.bags import Array
from gmil_core.disk import inside, move_durably

_mapped: WeakValueDictionary[object, Array] = WeakValueDictionary()  # so that species share one mapping of a file


class ArrayFile(TypedDict):
    name: str
    dtype: str
    shape: list[int]


class ArrayWriter:
    def __init__(self, scratch: Path, stream: IO[bytes]) -> None:
        self._scratch = scratch
        self._stream = stream
        self._digest = hashlib.sha256()
        self._file = ArrayFile(name="", dtype="", shape=[0])

    def append(self, rows: Array) -> None:
        dtype = self._file["dtype"] or rows.dtype.str
        content = rows.astype(dtype, copy=False).tobytes()
        self._stream.write(content)
        self._digest.update(content)
        self._file = ArrayFile(name="", dtype=dtype, shape=[self._file["shape"][0] + len(rows), *rows.shape[1:]])

    def finish(self) -> ArrayFile:
        self._stream.close()
        self._file["name"] = f"{self._digest.hexdigest()[:32]}.bin"
        target = self._scratch.with_name(self._file["name"])
        with suppress(PermissionError):  # Windows replaces no file that is mapped, and that one is the same
            move_durably(self._scratch, target)
        return self._file


@contextmanager
def array_writer(folder: Path) -> Iterator[ArrayWriter]:
    folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / f"{secrets.token_hex(8)}.tmp"
    try:
        with scratch.open("wb") as stream:
            yield ArrayWriter(scratch, stream)
    finally:
        scratch.unlink(missing_ok=True)


def mapped(folder: Path, file: ArrayFile) -> Array:
    """Changes to it stay in memory. Raises ValueError if the file is missing or is not what was written."""
    dtype = np.dtype(file["dtype"])
    path = inside(folder, file["name"])
    size = dtype.itemsize * math.prod(file["shape"])
    if dtype.kind not in "fiu" or not path.is_file() or path.stat().st_size != size:
        raise ValueError(f"{path} is missing or damaged")
    shape = tuple(file["shape"])
    if (array := _mapped.get(key := (path, dtype, shape))) is None:
        array = _mapped[key] = np.asarray(np.memmap(path, dtype, "c", shape=shape)) if size else np.zeros(shape, dtype)
    return array


def remove_others(folder: Path, kept: Collection[str]) -> None:
    """Nothing may be writing there."""
    for path in folder.glob("*"):
        if path.name not in kept:
            with suppress(OSError):  # on Windows, one that is still mapped goes next time
                path.unlink()
