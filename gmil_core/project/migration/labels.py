"""Format 1's sheets, labels and verdicts as statements. It did not note who gave a label, or when."""

from __future__ import annotations

import json
import sqlite3
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from gmil_core.errors import InputError
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.labelling import derive
from gmil_core.labels.sheet import UNNAMED_TARGET, choose_target
from gmil_core.labels.sheet_outcome import read_sheet_for
from gmil_core.labels.sheet_tables import read_label_sheet
from gmil_core.labels.statements import FileRef, GivenSheet, SheetReading, TypedLabel, Verdict
from gmil_core.labels.text import parse_label
from gmil_core.media.segments import SegmentPlace
from gmil_core.project import statements
from gmil_core.project.migration.format1 import Format1

RESCUED_TITLE = "labels from an earlier sheet.csv"
CopiedLabels = dict[str, tuple[str, str]]  # each file's text and kind


def _move_verdicts(db: sqlite3.Connection, old: Format1) -> None:
    """They keep their numbers, by which results know whether they are current."""
    rows = db.execute("SELECT * FROM old_verdicts").fetchall()
    for number, species, name, segment, box, outline, answer, who, when, batch in rows:
        file = FileRef(name, old.digests.get(name, ""))
        place = SegmentPlace(segment, tuple(json.loads(box)), outline)
        verdict = Verdict(
            id=number, species=species, file=file, place=place, answer=answer, batch=batch, who=who, when=when
        )
        statements.insert(db, verdict)


def _give(db: sqlite3.Connection, title: str, content: bytes) -> int:
    """Species that had a copy of one sheet each now share it."""
    same = (
        sheet.id for sheet in statements.read(db).sheets.values() if (sheet.title, sheet.content) == (title, content)
    )
    return next(same, None) or statements.insert(db, GivenSheet(title=title, content=content, when=""))


def _move_sheet(
    db: sqlite3.Connection, old: Format1, species: int, copied: CopiedLabels, contents: dict[str, str]
) -> None:
    for title, content in db.execute("SELECT title, content FROM old_sheets WHERE species = ?", (species,)).fetchall():
        reading = SheetReading(
            species=species, sheet=_give(db, title, content), group=old.of(species, "group"), when=""
        )
        ledger = statements.read(db)
        with suppress(
            InputError
        ):  # one that was refused, or whose column was never chosen, is kept but gives no labels
            kind = old.of(species, "label_kind") or min(
                {kind for _, kind in copied.values()} - {"presence"}, default=None
            )
            target = choose_target(read_label_sheet(content, title), old.of(species, "target"), reading)
            in_use = replace(reading, target=target, kind=kind)
            if not read_sheet_for(ledger, in_use, ledger.index(contents)).problem:
                reading = in_use
        statements.insert(db, reading)


def _rescue(db: sqlite3.Connection, old: Format1, species: int, copied: CopiedLabels, contents: dict[str, str]) -> None:
    """What was copied from a sheet that a later one replaced becomes a sheet again."""
    ledger = statements.read(db)
    said = derive(ledger, species, ledger.index(contents))
    labels = {name: parse_label(text, kind, name) for name, (text, kind) in copied.items()}
    lost = {name: label for name, label in labels.items() if label and said.labels.get(name) != label}
    visits = {
        name: (site, time)
        for name, (site, time) in old.visits.items()
        if (site and name not in said.sites) or (time and name not in said.times)
    }
    if not (lost or visits):
        return
    rows = [
        (name, lost[name].text if name in lost else "", *visits.get(name, ("", "")))
        for name in sorted({*lost, *visits})
    ]
    sheet = _give(
        db, RESCUED_TITLE, csv_bytes(pd.DataFrame(rows, columns=["file", UNNAMED_TARGET, "site", "datetime"]))
    )
    kind = min({label.kind for label in lost.values()} - {"presence"}, default=None)
    target = UNNAMED_TARGET if lost else None
    statements.insert(db, SheetReading(species=species, sheet=sheet, target=target, kind=kind, when=""))


def move_statements(db: sqlite3.Connection, old: Format1) -> None:
    _move_verdicts(db, old)
    labels = db.execute("SELECT species, file, text, kind, typed FROM old_labels").fetchall()
    names = {*old.digests, *old.visits, *(row[1] for row in labels)}
    contents = {name: old.digests.get(name, "") for name in sorted(names)}
    for species in old.species:
        copied = {name: (text, kind) for owner, name, text, kind, typed in labels if owner == species and not typed}
        _move_sheet(db, old, species, copied, contents)
        _rescue(db, old, species, copied, contents)
    for species, name, text, kind, typed in labels:
        if typed:  # last, as they went before any sheet's
            statements.insert(
                db, TypedLabel(species=species, file=FileRef(name, contents[name]), text=text, kind=kind, when="")
            )
    ledger = statements.read(db)
    for found in ledger.unidentified(ledger.index(contents)):
        if known := {typed: file for typed, file in found.files.items() if file.content}:
            statements.insert(db, replace(found, files=known))
