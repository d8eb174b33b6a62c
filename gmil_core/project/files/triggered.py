"""Formats 1 and 2 counted a triggered file's seconds without its silences. Their checks move to the true seconds.

That takes the files, so it is done when they are next scanned, and not by the migration.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gmil_core.errors import UnusableFileError
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import TypedLabel, Verdict
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.reading.triggered import silences_left_out
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.project.project import Project
from gmil_core.project.store import statements


def _moved(said: Verdict | TypedLabel, path: Path) -> Verdict | TypedLabel | None:
    box = said.place.box if isinstance(said, Verdict) else said.within
    places, missing = silences_left_out(path)
    if not (box and len(places)):
        return None
    rate = Recording(path).rate
    before = np.append(0, missing.cumsum())[np.searchsorted(places, np.multiply(box[:2], rate))]
    box = (*(box[:2] + before / rate).tolist(), *box[2:])
    if isinstance(said, Verdict):  # it no longer lies on a window
        return replace(said, id=0, place=SegmentPlace(STRETCH, box))
    return replace(said, id=0, within=box)


def move_earlier_checks(project: Project, files: FileIndex, paths: dict[str, Path]) -> None:
    last = project.settings.last_statement_before_expanding
    moved = {}
    for said in (each for each in project.ledger.statements if each.id <= last):
        if isinstance(said, Verdict | TypedLabel) and (path := paths.get(files.find(said.file) or "")):
            with suppress(OSError, UnusableFileError):
                if new := _moved(said, path):
                    moved[said.id] = new
    if moved:
        with project.transaction() as db:
            statements.delete(db, moved)
            for new in moved.values():
                statements.insert(db, new)
