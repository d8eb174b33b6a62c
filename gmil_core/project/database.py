"""The project's SQLite file: its tables, its format version, and short transactions."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gmil_core import __version__
from gmil_core.disk import replacing
from gmil_core.errors import InputError

FILE_NAME = "project.sqlite"
APPLICATION_ID, VERSION = int.from_bytes(b"gmil"), 1
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (name TEXT PRIMARY KEY, site TEXT, time TEXT);
CREATE TABLE digests (name TEXT PRIMARY KEY, size INTEGER, modified_ns INTEGER, digest TEXT NOT NULL);
CREATE TABLE species (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE sheets (species INTEGER PRIMARY KEY REFERENCES species, title TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, species INTEGER NOT NULL REFERENCES species, file TEXT NOT NULL,
    segment INTEGER NOT NULL, box TEXT NOT NULL, shape BLOB, answer INTEGER NOT NULL, reviewer TEXT NOT NULL,
    time TEXT NOT NULL, batch TEXT NOT NULL
);
CREATE TABLE labels (
    species INTEGER NOT NULL REFERENCES species, file TEXT NOT NULL, text TEXT NOT NULL, kind TEXT NOT NULL,
    typed INTEGER NOT NULL, PRIMARY KEY (species, file)
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, species INTEGER NOT NULL REFERENCES species, name TEXT NOT NULL,
    content BLOB NOT NULL, UNIQUE (species, name)
);
"""
BUSY_SECONDS = 30


def create(path: Path) -> None:
    with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as connection:
        connection.executescript(SCHEMA)


def _damaged(path: Path, error: object) -> InputError:
    return InputError(
        f"The project in {path.parent.name} is damaged ({error}) and was left untouched. "
        "Restore it from a copy, or start a new project."
    )


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are on disk when it ends, or none are."""
    try:
        uri = f"{path.absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS)) as connection, connection:
            yield connection
    except sqlite3.IntegrityError:
        raise
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise _damaged(path, error) from error
        raise InputError(
            f"The project could not be read or saved: {error}. What was saved before is whole. "
            "Check the free space and the folder's permissions, then try again."
        ) from error


def check(path: Path, *, thoroughly: bool = False) -> None:
    """Refuse a foreign, newer or damaged file without changing it."""
    with transaction(path) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _damaged(path, "it is not a gmil project")
        if db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise InputError(
                f"The project in {path.parent.name} was saved by a newer gmil than this one ({__version__}) "
                "and was left untouched. Update gmil to open it."
            )
        if thoroughly and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise _damaged(path, verdict)
