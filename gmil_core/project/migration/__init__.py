"""From an older format to today's, in one transaction. Format 1 is copied first, until its rebuilding has succeeded."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from gmil_core.disk import replacing
from gmil_core.formats.container import DAMAGE
from gmil_core.project import database
from gmil_core.project.migration.format1 import TABLES, Format1
from gmil_core.project.migration.labels import move_statements
from gmil_core.project.migration.results import move_results
from gmil_core.project.migration.settings import move_settings

COPY_NAME = "project.format1.sqlite"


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
        if db.execute("PRAGMA user_version").fetchone()[0] > 1:
            # The tables are the same since format 2. The number keeps older releases from misreading newer rows.
            db.execute(f"PRAGMA user_version = {database.VERSION}")
            return
        with (
            replacing(copy) as scratch,
            database.transaction(path) as reader,
            closing(sqlite3.connect(scratch)) as kept,
        ):
            reader.backup(kept)
        try:
            _rebuild(db)
        except DAMAGE as error:
            raise database.damaged(path, f"it could not be brought up to date: {error}") from error
    database.check(path, thoroughly=True)
    copy.unlink(missing_ok=True)
