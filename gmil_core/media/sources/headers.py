"""What files' headers say, without decoding them. Pages ask again at every click, so the answers are kept."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from gmil_core.disk import file_stamp
from gmil_core.errors import UnusableFileError
from gmil_core.media.medium import HeaderInfo, Stamp
from gmil_core.media.sources.folders import medium_of

FILES_REMEMBERED = 100_000


def cannot_open(error: OSError) -> UnusableFileError:
    return UnusableFileError(f"It cannot be opened: {error.strerror}.")


@lru_cache(maxsize=FILES_REMEMBERED)
def _stamp(path: Path, version: str) -> Stamp:
    return medium.stamp(path) if (medium := medium_of(path.name)) else Stamp()


@lru_cache(maxsize=FILES_REMEMBERED)
def _header_info(path: Path, version: str) -> HeaderInfo:
    try:
        return medium.header_info(path) if (medium := medium_of(path.name)) else HeaderInfo()
    except UnusableFileError as error:
        return HeaderInfo(fault=str(error))


def stamp_of(path: Path) -> Stamp:
    try:
        return _stamp(path, file_stamp(path))
    except OSError:
        return Stamp()


def header_info_of(path: Path) -> HeaderInfo:
    try:
        return _header_info(path, file_stamp(path))
    except OSError as error:
        return HeaderInfo(fault=str(cannot_open(error)))
