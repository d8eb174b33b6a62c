"""Recordings' lengths by their headers, for work that cuts no segments."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gmil_core.disk import explain_os_error
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.media.audio.reading.recording import Recording

FILES_REMEMBERED = 400_000


class Length(NamedTuple):
    """``slowed`` is how many times slower than life it plays. One with a ``fault`` cannot be used."""

    duration_s: float = 0.0
    rate: float = 0.0
    slowed: int = 1
    fault: str = ""


@lru_cache(maxsize=FILES_REMEMBERED)
def _length(path: Path, version: tuple[int, int]) -> Length:
    if not (recording := Recording(path)).frames:
        return Length(fault="It has a header but no sound.")
    return Length(recording.duration_s, float(recording.rate), expansion_or_one(path))


def length_of(path: Path) -> Length:
    try:
        status = path.stat()
        return _length(path, (status.st_size, status.st_mtime_ns))
    except (UnusableFileError, OSError) as error:
        return Length(fault=explain_os_error(error) if isinstance(error, OSError) else str(error))
