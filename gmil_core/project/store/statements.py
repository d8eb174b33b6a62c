"""Keeping the ledger. Rows are only added, or removed on request, so two tabs cannot overwrite each other."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec

from gmil_core import __version__
from gmil_core.errors import InputError
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import STATEMENT_TYPES, SpeciesStatement, Statement
from gmil_core.project.store import database

KINDS = {kind: name for name, kind in STATEMENT_TYPES.items()}


def insert(db: sqlite3.Connection, statement: Statement) -> int:
    """Returns its id, which is new unless it has one."""
    species = statement.species if isinstance(statement, SpeciesStatement) else None
    row = (statement.id or None, species, KINDS[type(statement)], msgspec.json.encode(statement))
    return int(db.execute("INSERT INTO statements VALUES (?, ?, ?, ?) RETURNING id", row).fetchone()[0])


def delete(db: sqlite3.Connection, ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM statements WHERE id = ?", [(number,) for number in ids])


def read(db: sqlite3.Connection) -> Ledger:
    statements = []
    for number, kind, body in db.execute("SELECT id, kind, body FROM statements ORDER BY id"):
        if kind not in STATEMENT_TYPES:
            raise InputError(f"The project was saved by a newer gmil than this one ({__version__}). Update gmil.")
        statements.append(replace(msgspec.json.decode(body, type=STATEMENT_TYPES[kind]), id=number))
    return Ledger(tuple(statements))


@lru_cache(maxsize=4)
def _cached(path: Path, revision: tuple[int, int]) -> Ledger:
    with database.transaction(path) as db:
        try:
            return read(db)
        except msgspec.MsgspecError as error:
            raise database.damaged(path, error) from error


def load(path: Path) -> Ledger:
    with database.transaction(path) as db:
        revision = db.execute("SELECT count(*), max(id) FROM statements").fetchone()
    return _cached(path, revision)
