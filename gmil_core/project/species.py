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

SPECIES_REMEMBERED = 256  # in caches, as a page may show every species


def species_names(project: Project) -> dict[int, str]:
    """By number, with the unlisted ones."""
    return dict(project.query("SELECT id, name FROM species"))


def flagged(project: Project, setting: str) -> set[int]:
    """The species for which this setting is true."""
    found = project.query("SELECT species FROM species_settings WHERE key = ? AND value = 'true'", setting)
    return {number for (number,) in found}


@dataclass(frozen=True)
class Species:
    project: Project
    id: int

    @classmethod
    def all_of(cls, project: Project, *, with_unlisted: bool = False) -> list[Species]:
        """An unlisted one only keeps the noes on a name that a program proposed."""
        unlisted = set() if with_unlisted else flagged(project, "unlisted")
        return [
            cls(project, each)
            for (each,) in project.query("SELECT id FROM species ORDER BY id")
            if each not in unlisted
        ]

    @classmethod
    def named(cls, project: Project, name: str, *, with_unlisted: bool = False) -> Species | None:
        names = species_names(project)
        every = cls.all_of(project, with_unlisted=with_unlisted)
        return next((each for each in every if names[each.id].casefold() == name.casefold()), None)

    @classmethod
    def create(cls, project: Project, name: str) -> Species:
        name = _free_name(project, name, None)
        if unlisted := cls.named(project, name, with_unlisted=True):
            unlisted.change(unlisted=False, guessed=False)
            return unlisted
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
        name = _free_name(self.project, name, self)
        if (unlisted := Species.named(self.project, name, with_unlisted=True)) not in (None, self) and unlisted:
            unlisted.rename(f"{name} (proposal {unlisted.id})")
        self.project.query("UPDATE species SET name = ? WHERE id = ?", name, self.id)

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
