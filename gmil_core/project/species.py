"""One thing to look for in a project's files, with its own statements, settings and results."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from gmil_core.errors import InputError
from gmil_core.labels.sheets.targets import UNNAMED_TARGET
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import UNNAMED, Project, checked_name
from gmil_core.project.store.records import as_rows, from_rows
from gmil_core.project.store.settings import SpeciesSettings

SPECIES_REMEMBERED = 64  # in caches, as a page may show every species


@dataclass(frozen=True)
class Species:
    project: Project
    id: int

    @classmethod
    def all_of(cls, project: Project) -> list[Species]:
        return [cls(project, number) for (number,) in project.query("SELECT id FROM species ORDER BY id")]

    @classmethod
    def named(cls, project: Project, name: str) -> Species | None:
        return next((each for each in cls.all_of(project) if each.name.casefold() == name.casefold()), None)

    @classmethod
    def create(cls, project: Project, name: str) -> Species:
        name = _free_name(project, name, None)
        return cls(project, project.query("INSERT INTO species (name) VALUES (?) RETURNING id", name)[0][0])

    @property
    def name(self) -> str:
        if not (found := self.project.query("SELECT name FROM species WHERE id = ?", self.id)):
            raise InputError("This species has been deleted. Reload the page.")
        return str(found[0][0])

    @property
    def target(self) -> str:
        """Its name in outputs, where an unnamed one is called as on the command line."""
        return UNNAMED_TARGET if (name := self.name) == UNNAMED else name

    def rename(self, name: str) -> None:
        self.project.query("UPDATE species SET name = ? WHERE id = ?", _free_name(self.project, name, self), self.id)

    @property
    def settings(self) -> SpeciesSettings:
        rows = self.project.query("SELECT key, value FROM species_settings WHERE species = ?", self.id)
        return from_rows(SpeciesSettings, rows, self.project.path)

    def change(self, **fields: Any) -> None:
        replace(SpeciesSettings(), **fields)  # refuses a name that is no field
        with self.project.transaction() as db:
            db.executemany(
                "REPLACE INTO species_settings VALUES (?, ?, ?)", [(*row, self.id) for row in as_rows(fields)]
            )

    def delete(self) -> None:
        """With its statements, settings and results."""
        refuse_while_busy(self.project.key)
        if len(Species.all_of(self.project)) == 1:
            raise InputError("A project needs one species. Add another first, or delete the project.")
        self.project.query("DELETE FROM species WHERE id = ?", self.id)

    def result_id(self, name: str) -> int | None:
        """Changes whenever the result is saved anew."""
        found = self.project.query("SELECT id FROM results WHERE species = ? AND name = ?", self.id, name)
        return found[0][0] if found else None

    def result(self, name: str) -> bytes | None:
        found = self.project.query("SELECT content FROM results WHERE species = ? AND name = ?", self.id, name)
        return found[0][0] if found else None

    def save_result(self, name: str, content: bytes) -> None:
        self.project.query("REPLACE INTO results (species, name, content) VALUES (?, ?, ?)", self.id, name, content)


def _free_name(project: Project, name: str, own: Species | None) -> str:
    name = checked_name(name, "species")
    if Species.named(project, name) not in (None, own):
        raise InputError(f"This project already has '{name}'. Choose another name.")
    return name
