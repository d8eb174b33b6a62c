"""A project: a folder with its database, uploaded files and feature cache."""

from __future__ import annotations

import json
import re
import secrets
import shutil
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gmil_core.disk import home, inside, replacing
from gmil_core.errors import InputError
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import Statement
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Medium
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.store import database, statements
from gmil_core.project.store.records import as_rows, from_rows
from gmil_core.project.store.settings import ProjectSettings

UNNAMED = "my species"
DELETED = "deleted.sqlite"


def checked_name(name: str, what: str) -> str:
    if not (name := " ".join(name.split())):
        raise InputError(f"The {what} needs a name. Type one.")
    return name


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def create(cls, name: str) -> Project:
        name = checked_name(name, "project")
        project = cls(new_folder(name))
        with replacing(project.path) as scratch, closing(sqlite3.connect(scratch)) as db, db:
            db.execute("BEGIN")
            for command in database.SCHEMA:
                db.execute(command)
            db.execute("INSERT INTO species (name) VALUES (?)", (UNNAMED,))
            db.executemany("INSERT INTO settings VALUES (?, ?)", as_rows({"name": name}))
        return project

    @classmethod
    def on_shelf(cls, key: str) -> Project:
        """Left in its own format, in which only its ``name`` can be read and it can be deleted."""
        project = cls(inside(shelf(), key))
        if project.folder.parent != shelf() or not project.path.is_file():
            raise InputError(f"There is no project '{key}' on this computer. Open another from Home.")
        return project

    @classmethod
    def open(cls, key: str) -> Project:
        return cls.on_shelf(key).up_to_date()

    def up_to_date(self, *, thoroughly: bool = False) -> Project:
        if database.check(self.path, thoroughly=thoroughly) < database.VERSION:
            from gmil_core.project.migration import migrate  # slow to import, and seldom needed

            migrate(self.path)
        return self

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def path(self) -> Path:
        return self.folder / database.FILE_NAME

    def _in_any_format(self, setting: str) -> str | None:
        database.check(self.path)
        found = self.query("SELECT value FROM settings WHERE key = ?", setting)
        return json.loads(found[0][0]) if found else None

    @property
    def name(self) -> str:
        return self._in_any_format("name") or self.key

    @property
    def sample(self) -> str | None:
        return self._in_any_format("sample")

    @property
    def cache(self) -> FeatureCache:
        return FeatureCache(self.folder / "cache")

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return database.transaction(self.path)

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.transaction() as db:
            return db.execute(sql, values).fetchall()

    @property
    def settings(self) -> ProjectSettings:
        return from_rows(ProjectSettings, self.query("SELECT key, value FROM settings"), self.path)

    def change(self, **fields: Any) -> None:
        replace(ProjectSettings(), **fields)  # refuses a name that is no field
        with self.transaction() as db:
            db.executemany("REPLACE INTO settings VALUES (?, ?)", as_rows(fields))

    @property
    def data_path(self) -> Path | None:
        """A folder read in place, the uploads, or a feature table."""
        return data.resolve(self.folder) if (data := self.settings.data) else None

    @property
    def reads_in_place(self) -> bool:
        return any(location.in_place for location in self.settings.locations.values())

    @property
    def network(self) -> Path | None:
        return Path(named) if (named := self.settings.network) else None

    def cut_settings(self, medium: Medium) -> CutSettings:
        return self.settings.cuts.get(medium.name) or CutSettings(medium.default_segments)

    def set_cut_settings(self, cut: CutSettings) -> None:
        self.change(cuts=self.settings.cuts | {cut.medium.name: cut})

    @property
    def ledger(self) -> Ledger:
        return statements.load(self.path)

    def record(self, said: Iterable[Statement]) -> None:
        """All are on disk on return, or none is."""
        with self.transaction() as db:
            for statement in said:
                statements.insert(db, statement)

    @property
    def has_results(self) -> bool:
        return bool(self.query("SELECT 1 FROM results LIMIT 1"))

    @property
    def revision(self) -> list[Any]:
        """Changes with anything that a result may depend on, apart from the files."""
        queries = (
            "SELECT count(*), max(id) FROM statements",
            "SELECT count(*), max(id) FROM results",
            "SELECT * FROM settings WHERE key NOT LIKE 'review%' ORDER BY key",
            "SELECT * FROM species",
            "SELECT * FROM species_settings",
        )
        return list(map(self.query, queries))

    def rename(self, name: str) -> None:
        self.change(name=checked_name(name, "project"))

    def delete(self) -> None:
        """With its uploads. Files that it reads in place are not touched."""
        refuse_while_busy(self.key)
        # Windows neither moves nor deletes a file that is mapped. So the project ends with its database, and what
        # another tab still holds is removed when a later project is deleted.
        self.path.replace(self.folder / DELETED)
        for marker in shelf().glob(f"*/{DELETED}"):
            for path in set(marker.parent.iterdir()) - {marker}:
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            if len([*marker.parent.iterdir()]) == 1:
                shutil.rmtree(marker.parent)


def shelf() -> Path:
    return home() / "projects"


def new_folder(name: str) -> Path:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return shelf() / f"{'-'.join(re.findall('[a-z0-9]+', plain))[:40] or 'project'}-{secrets.token_hex(3)}"


def project_keys() -> list[str]:
    """The most recently changed first."""
    files = sorted(shelf().glob(f"[!.]*/{database.FILE_NAME}"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return [path.parent.name for path in files]
