"""Giving and undoing verdicts."""

from __future__ import annotations

import secrets
from collections.abc import Mapping

from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.project import statements
from gmil_core.project.runs import Run
from gmil_core.project.species import Species


def record(species: Species, run: Run, answers: Mapping[int, int], who: str) -> str:
    """Save answers for these rows of the run. They are on disk on return. Returns the name for ``undo``."""
    batch = secrets.token_hex(8)
    verdicts = []
    for row, answer in answers.items():
        name = run.segments.names[run.segments.file_of(row)]
        file = FileRef(name, run.contents[name])
        place = run.segments.place_of(int(row))
        verdicts.append(Verdict(species=species.id, file=file, place=place, answer=int(answer), batch=batch, who=who))
    species.project.record(verdicts)
    return batch


def undo(species: Species, batch: str) -> None:
    given = [verdict.id for verdict in species.project.ledger.verdicts(species.id) if verdict.batch == batch]
    with species.project.transaction() as db:
        statements.delete(db, given)
