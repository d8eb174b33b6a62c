"""Format 1's sheets, labels and verdicts as format 2's statements. It did not note who gave a label, or when.

Format 1 copied the labels out of a sheet. Those copies become a sheet of their own, so that they stay what they
were however today's gmil would read the original, which is kept beside them.
"""

from __future__ import annotations

import csv
import io
import json
import sqlite3
from typing import Any

import msgspec

from gmil_core.project.migration.format1 import Format1

COPIED_TITLE = "labels as first read.csv"


def _insert(db: sqlite3.Connection, kind_name: str, **fields: Any) -> int:
    body = msgspec.json.encode({"when": ""} | fields)
    row = (fields.get("id"), fields.get("species"), kind_name, body)
    return int(db.execute("INSERT INTO statements VALUES (?, ?, ?, ?) RETURNING id", row).fetchone()[0])


def _file(old: Format1, name: str) -> dict[str, str]:
    return {"name": name, "content": old.digests.get(name, "")}


def _move_verdicts(db: sqlite3.Connection, old: Format1) -> None:
    """They keep their numbers, by which results know whether they are current."""
    rows = db.execute("SELECT * FROM old_verdicts").fetchall()
    for number, species, name, segment, box, outline, answer, who, when, batch in rows:
        place = {"number": segment, "box": json.loads(box), "outline": outline}
        said = {"file": _file(old, name), "place": place, "answer": answer}
        _insert(db, "verdict", id=number, species=species, batch=batch, who=who, when=when, **said)


def _move_sheets(db: sqlite3.Connection) -> None:
    """Species that had a copy of one sheet each now share it."""
    given: dict[tuple[str, bytes], int] = {}
    for species, title, content in db.execute("SELECT species, title, content FROM old_sheets").fetchall():
        if (title, content) not in given:
            given[title, content] = _insert(db, "sheet", title=title, content=content)
        _insert(db, "reading", species=species, sheet=given[title, content])


def _move_copied_labels(db: sqlite3.Connection, old: Format1, species: int) -> None:
    rows = db.execute("SELECT file, text, kind FROM old_labels WHERE species = ? AND NOT typed", (species,)).fetchall()
    labels = {name: text for name, text, _ in rows}
    if not (names := sorted({*labels, *(name for name, said in old.visits.items() if any(said))})):
        return
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["file", "label", "site", "datetime"])
    writer.writerows((name, labels.get(name, ""), *old.visits.get(name, ("", ""))) for name in names)
    sheet = _insert(db, "sheet", title=COPIED_TITLE, content=text.getvalue().encode())
    kind = min({kind for *_, kind in rows} - {"presence"}, default=None)
    _insert(db, "reading", species=species, sheet=sheet, target="label" if labels else None, kind=kind)
    if files := {name: _file(old, name) for name in names if old.digests.get(name)}:
        _insert(db, "identified", statement=sheet, files=files)


def move_statements(db: sqlite3.Connection, old: Format1) -> None:
    _move_verdicts(db, old)
    _move_sheets(db)
    for species in old.species:
        _move_copied_labels(db, old, species)
    # Last, as typed labels went before any sheet's.
    for species, name, text, kind in db.execute(
        "SELECT species, file, text, kind FROM old_labels WHERE typed"
    ).fetchall():
        _insert(db, "typed", species=species, file=_file(old, name), text=text, kind=kind)
