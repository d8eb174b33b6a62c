"""From an older format to today's, in one transaction. The old database is copied until that has succeeded.

It writes rows as they were defined then, and uses no code that reads labels or describes files, which may change.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from gmil_core.disk import replacing
from gmil_core.formats.container import DAMAGE
from gmil_core.project.migration.code_pages import recode_sheets
from gmil_core.project.migration.format1 import TABLES, Format1
from gmil_core.project.migration.labels import move_statements
from gmil_core.project.migration.results import move_results
from gmil_core.project.migration.settings import move_settings
from gmil_core.project.store import database

COPY_NAME = "project.before-update.sqlite"


def _rebuild(db: sqlite3.Connection) -> None:
    old = Format1.read(db)
    for table in TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for command in database.SCHEMA:
        db.execute(command)
    db.execute("INSERT INTO species SELECT id, name FROM old_species")
    db.execute("INSERT INTO files_seen SELECT name, size, '', digest FROM old_digests")
    move_settings(db, old)
    move_statements(db, old)
    move_results(db, old)
    for table in TABLES:
        db.execute(f"DROP TABLE old_{table}")


def migrate(path: Path) -> None:
    copy = path.with_name(COPY_NAME)
    with database.transaction(path) as db:
        db.execute("BEGIN IMMEDIATE")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) == database.VERSION:
            return  # another tab was first
        with (
            replacing(copy) as scratch,
            database.transaction(path) as reader,
            closing(sqlite3.connect(scratch)) as kept,
        ):
            reader.backup(kept)
        try:
            if version == 1:
                _rebuild(db)
            recode_sheets(db)
            db.execute(
                "REPLACE INTO settings SELECT 'last_statement_before_expanding', ifnull(max(id), 0) FROM statements"
            )
            db.execute(f"PRAGMA user_version = {database.VERSION}")
        except DAMAGE as error:
            raise database.damaged(path, f"it could not be brought up to date: {error}") from error
    database.check(path, thoroughly=True)
    copy.unlink(missing_ok=True)
