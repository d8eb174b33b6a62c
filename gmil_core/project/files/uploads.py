"""Receiving uploaded files into a project's folder."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from gmil_core.disk import content_digest, inside, move_durably, replacing
from gmil_core.errors import InputError, name_some
from gmil_core.media.sources.folders import is_clutter
from gmil_core.media.sources.zips import unpack_zip

Uploads = Sequence[tuple[str, IO[bytes]]]


def _receive(name: str, stream: IO[bytes], folder: Path) -> None:
    place = inside(folder, name)
    if name.lower().endswith(".zip"):
        unpack_zip(stream, name, folder, durable=False)
    elif not is_clutter(name):
        with replacing(place, durable=False) as scratch, scratch.open("wb") as out:
            shutil.copyfileobj(stream, out)


def _plan_moves(arriving: Path, kept: Path) -> tuple[dict[Path, Path], list[str]]:
    moves: dict[Path, Path] = {}
    clashes = []
    for new in sorted(path for path in arriving.rglob("*") if path.is_file()):
        name = Path(*new.relative_to(arriving).parts[1:])
        other = moves.get(kept / name, kept / name)
        if other.exists() and (other.is_dir() or content_digest(other) != content_digest(new)):
            clashes.append(name.as_posix())
        elif not other.exists():
            moves[kept / name] = new
    return moves, clashes


def keep_uploads(uploads: Uploads, kept: Path) -> None:
    """Add files and the contents of ZIPs: all of them, or none if any would replace a different file."""
    arriving = kept.with_name(f".arriving-{secrets.token_hex(4)}")
    try:
        for number, (name, stream) in enumerate(uploads):
            _receive(name, stream, arriving / str(number))
        moves, clashes = _plan_moves(arriving, kept)
        if clashes:
            raise InputError(
                f"Different files share the name {name_some(clashes)}, so nothing was added. Upload the folder or "
                "a ZIP that holds them all, which keeps their subfolders apart, or delete the earlier file first."
            )
        for target, new in moves.items():
            move_durably(new, target)
    finally:
        shutil.rmtree(arriving, ignore_errors=True)
