"""One thing to look for in a project's files, with its own labels, settings and results."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from gmil_core.errors import InputError
from gmil_core.formats.cells import Sheet
from gmil_core.formats.label_sheet import SheetLabels, match_sheet, read_label_sheet, targets_in
from gmil_core.formats.label_text import FileLabel, infer_kind, parse_label
from gmil_core.model.settings import DEFAULT_CUTOFF, TrainSettings
from gmil_core.project import database
from gmil_core.project.project import Project, checked_name


@dataclass(frozen=True)
class Species:
    project: Project
    id: int

    @classmethod
    def all_of(cls, project: Project) -> list[Species]:
        return [cls(project, number) for (number,) in project.query("SELECT id FROM species ORDER BY id")]

    def add_another(self, name: str) -> Species:
        """Another species on the same files. It starts from this one's sheet if that has labels for several."""
        name = checked_name(name, "species")
        if not (added := self.project.query("INSERT OR IGNORE INTO species (name) VALUES (?) RETURNING id", name)):
            raise InputError(f"This project already has '{name}'. Choose another name.")
        other = Species(self.project, added[0][0])
        if (sheet := self.sheet()) and len(targets := targets_in(sheet)) > 1:
            self.project.query(
                "INSERT INTO sheets SELECT ?, title, content FROM sheets WHERE species = ?", other.id, self.id
            )
            other.put("target", next((target for target in targets if target.casefold() == name.casefold()), None))
        return other

    def sheet(self) -> Sheet | None:
        found = self.project.query("SELECT content, title FROM sheets WHERE species = ?", self.id)
        return read_label_sheet(*found[0]) if found else None

    def set_sheet(self, title: str, content: bytes) -> None:
        read_label_sheet(content, title)
        self.project.query("REPLACE INTO sheets VALUES (?, ?, ?)", self.id, title, content)

    @property
    def name(self) -> str:
        return str(self.project.query("SELECT name FROM species WHERE id = ?", self.id)[0][0])

    def rename(self, name: str) -> None:
        try:
            self.project.query("UPDATE species SET name = ? WHERE id = ?", checked_name(name, "species"), self.id)
        except sqlite3.IntegrityError as error:
            raise InputError(f"This project already has '{name}'. Choose another name.") from error

    def get(self, key: str, default: Any = None) -> Any:
        return self.project.get(f"species/{self.id}/{key}", default)

    def put(self, key: str, value: object) -> None:
        self.project.put(f"species/{self.id}/{key}", value)

    @property
    def cutoff(self) -> float:
        return float(self.get("cutoff", DEFAULT_CUTOFF))

    @property
    def train_settings(self) -> TrainSettings:
        return TrainSettings(**self.get("training", {}))

    def set_train_settings(self, settings: TrainSettings) -> None:
        self.put("training", asdict(settings))

    def labels(self) -> dict[str, FileLabel]:
        rows = self.project.query("SELECT file, text, kind FROM labels WHERE species = ? ORDER BY file", self.id)
        parsed = {(text, kind): parse_label(text, kind, "") for text, kind in {row[1:] for row in rows}}
        return {file: label for file, text, kind in rows if (label := parsed[text, kind])}

    def type_labels(self, texts: Mapping[str, str]) -> None:
        """Set labels by hand; a blank takes one away. If any cannot be read, none is saved."""
        rows = []
        for file, text in texts.items():
            kind = self.get("label_kind") or infer_kind({file: text})
            parse_label(text, kind, file)
            rows.append((self.id, file, text.strip(), kind))
        with database.transaction(self.project.path) as db:
            db.executemany("REPLACE INTO labels VALUES (?, ?, ?, ?, 1)", rows)

    def match_sheet(self, files: Sequence[str]) -> SheetLabels | None:
        if (sheet := self.sheet()) is None:
            return None
        choices = {"target": self.get("target"), "kind": self.get("label_kind"), "group": self.get("group")}
        return match_sheet(sheet, files, **choices)

    def adopt(self, found: SheetLabels, *, over_typed: bool) -> None:
        """Replace the labels that came from a sheet, and with ``over_typed`` also typed ones that it covers."""
        rows = [(self.id, file, label.text, label.kind) for file, label in found.labels.items()]
        facts = [(file, found.sites.get(file), found.times.get(file)) for file in found.sites.keys() | found.times]
        with database.transaction(self.project.path) as db:
            db.execute("DELETE FROM labels WHERE species = ? AND NOT typed", (self.id,))
            if over_typed:
                db.executemany("DELETE FROM labels WHERE species = ? AND file = ?", [row[:2] for row in rows])
            db.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?, 0)", rows)
            db.executemany("REPLACE INTO files VALUES (?, ?, ?)", facts)

    def result_id(self, name: str) -> int | None:
        """Changes whenever the result is saved anew."""
        found = self.project.query("SELECT id FROM results WHERE species = ? AND name = ?", self.id, name)
        return found[0][0] if found else None

    def result(self, name: str) -> bytes | None:
        found = self.project.query("SELECT content FROM results WHERE species = ? AND name = ?", self.id, name)
        return found[0][0] if found else None

    def save_result(self, name: str, content: bytes) -> None:
        self.project.query("REPLACE INTO results (species, name, content) VALUES (?, ?, ?)", self.id, name, content)
