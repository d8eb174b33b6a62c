"""The project's SQLite file: its tables, its format version, and short transactions."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from gmil_core import __version__
from gmil_core.errors import InputError

FILE_NAME = "project.sqlite"
APPLICATION_ID = int.from_bytes(b"gmil")
VERSION = 3
OF_SPECIES = "species INTEGER REFERENCES species ON DELETE CASCADE"
# Numbers are never used twice, so that an address or a late message cannot reach another species or statement.
SCHEMA = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE species (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE)",
    f"CREATE TABLE species_settings (key TEXT, value TEXT NOT NULL, {OF_SPECIES}, PRIMARY KEY (species, key))",
    f"CREATE TABLE statements (id INTEGER PRIMARY KEY AUTOINCREMENT, {OF_SPECIES}, kind TEXT NOT NULL, body BLOB)",
    "CREATE TABLE files_seen (name TEXT, size INTEGER, stamp TEXT, digest TEXT, UNIQUE (name, digest))",
    "CREATE TABLE extractors (cut TEXT PRIMARY KEY, content BLOB NOT NULL)",
    f"CREATE TABLE results (id INTEGER PRIMARY KEY AUTOINCREMENT, {OF_SPECIES}, name TEXT NOT NULL, "
    "content BLOB NOT NULL, UNIQUE (species, name))",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
BUSY_SECONDS = 30


def damaged(path: Path, error: object) -> InputError:
    return InputError(
        f"The project in {path.parent.name} is damaged ({error}) and was left untouched. "
        "Restore it from a copy, or start a new project."
    )


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are on disk when it ends, or none are."""
    try:
        # Slashes are escaped too, or SQLite would take the server of a network path for a host, and refuse it.
        uri = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS)) as connection, connection:
            connection.execute("PRAGMA foreign_keys = ON")
            yield connection
    except sqlite3.IntegrityError as error:
        raise InputError("The project was changed meanwhile, perhaps in another tab. Reload the page.") from error
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise damaged(path, error) from error
        raise InputError(
            f"The project could not be read or saved: {error}. What was saved before is whole. "
            "Check the free space and the folder's permissions, then try again."
        ) from error


def check(path: Path, *, thoroughly: bool = False) -> int:
    """Refuse a foreign, newer or damaged file without changing it. Returns its format."""
    with transaction(path) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise damaged(path, "it is not a gmil project")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
            raise InputError(
                f"The project in {path.parent.name} was saved by a newer gmil than this one ({__version__}) "
                "and was left untouched. Update gmil to open it."
            )
        if thoroughly and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise damaged(path, verdict)
    return int(version)
