"""Format 1's string keys as the fields of typed records."""

from __future__ import annotations

import sqlite3
from typing import Any

from gmil_core.project.migration.format1 import Format1
from gmil_core.project.store.records import as_rows

PLAIN_HEADERS = ("label", "labels", "file_label", "presence", "present")
PROJECT_FIELDS = {
    "name": "name",
    "data": "data",
    "network": "network",
    "sample": "sample",
    "context": "review_context",
    "speed": "review_speed",
}
SPECIES_FIELDS = {
    "label_kind": "typed_kind",
    "training": "training",
    "cutoff": "cutoff",
    "t": "experiment_threshold",
    "sweep": "sweep",
    "precision": "precision_percent",
}


def truth_of(old: Format1, species: int) -> dict[str, Any]:
    """The files were the whole project's."""
    files = old.settings.get("truth")
    blank: dict[str, Any] = {"kind": "none", "column": None, "positive": []}
    return blank | (old.of(species, "truth") or {}) | {"files": files and {"in_place": False} | files}


def move_settings(db: sqlite3.Connection, old: Format1) -> None:
    fields = {field: old.settings[key] for key, field in PROJECT_FIELDS.items() if key in old.settings}
    fields["cuts"] = {key.removeprefix("cut/"): cut for key, cut in old.settings.items() if key.startswith("cut/")}
    db.executemany("INSERT INTO settings VALUES (?, ?)", as_rows(fields))
    for species in old.species:
        fields = {field: value for key, field in SPECIES_FIELDS.items() if (value := old.of(species, key)) is not None}
        fields["truth"] = truth_of(old, species)
        if (target := old.of(species, "target")) and target.casefold() not in PLAIN_HEADERS:
            fields["subject"] = target
        db.executemany("INSERT INTO species_settings VALUES (?, ?, ?)", [(*row, species) for row in as_rows(fields)])
