"""What a project of format 1 held, apart from its verdicts and results."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

# Those that refer to `species` come before it.
TABLES = ("results", "labels", "verdicts", "sheets", "species", "digests", "files", "settings")


@dataclass(frozen=True)
class Format1:
    settings: dict[str, Any]
    species: dict[int, str]
    digests: dict[str, str]
    visits: dict[str, tuple[str, str]]  # each file's site and time, from whichever sheet was read last

    @classmethod
    def read(cls, db: sqlite3.Connection) -> Format1:
        return cls(
            {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM settings")},
            dict(db.execute("SELECT id, name FROM species")),
            dict(db.execute("SELECT name, digest FROM digests")),
            {name: (site or "", time or "") for name, site, time in db.execute("SELECT name, site, time FROM files")},
        )

    def of(self, species: int, key: str) -> Any:
        return self.settings.get(f"species/{species}/{key}")
