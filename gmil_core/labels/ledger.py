"""All that was said in a project, or in one command."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from gmil_core.errors import InputError
from gmil_core.labels.agreement import Opinions
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheets.file_matching import RowMatches, match_rows, names_by_id
from gmil_core.labels.sheets.roles import Layout
from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.labels.sheets.targets import layouts_of
from gmil_core.labels.statements import (
    FileRef,
    GivenSheet,
    Identified,
    SameFiles,
    SheetReading,
    SpeciesStatement,
    Statement,
    TypedLabel,
    Verdict,
)

Said = TypeVar("Said", bound=SpeciesStatement)
AboutFile = TypeVar("AboutFile", TypedLabel, Verdict)


@dataclass(frozen=True, eq=False)
class Ledger:
    """Statements, oldest first."""

    statements: tuple[Statement, ...] = ()

    @property
    def next_id(self) -> int:
        return self.statements[-1].id + 1 if self.statements else 1

    def adding(self, *statements: Statement) -> Ledger:
        numbered = (replace(each, id=number) for number, each in enumerate(statements, self.next_id))
        return Ledger((*self.statements, *numbered))

    @cached_property
    def sheets(self) -> dict[int, GivenSheet]:
        return {each.id: each for each in self.statements if isinstance(each, GivenSheet)}

    @cached_property
    def _identified(self) -> dict[int, dict[str, FileRef]]:
        files: dict[int, dict[str, FileRef]] = {}
        for each in self.statements:
            if isinstance(each, Identified):
                files[each.statement] = each.files | files.get(each.statement, {})
        return files

    def said_of(self, species: int, kind: type[Said]) -> list[Said]:
        return [each for each in self.statements if isinstance(each, kind) and each.species == species]

    def _with_files(self, statements: list[AboutFile]) -> list[AboutFile]:
        return [
            replace(each, file=self._identified[each.id][each.file.name]) if each.id in self._identified else each
            for each in statements
        ]

    def typed(self, species: int) -> list[TypedLabel]:
        return self._with_files(self.said_of(species, TypedLabel))

    def verdicts(self, species: int) -> list[Verdict]:
        return [each for each in self.all_verdicts if each.species == species]

    @cached_property
    def _given_verdicts(self) -> list[Verdict]:
        return self._with_files([each for each in self.statements if isinstance(each, Verdict)])

    @cached_property
    def opinions(self) -> Opinions:
        return Opinions.of(self._given_verdicts)

    @cached_property
    def all_verdicts(self) -> list[Verdict]:
        """Of every species, as they count."""
        return self.opinions.verdicts if any(each.blind for each in self._given_verdicts) else self._given_verdicts

    def verdicts_on(self, name: str, files: FileIndex) -> list[Verdict]:
        """Of every species, in one of these files."""
        meant = {file for file in {each.file for each in self.all_verdicts} if files.find(file) == name}
        return [each for each in self.all_verdicts if each.file in meant] if meant else []

    def readings(self, species: int) -> list[SheetReading]:
        """The latest for each of the species' sheets, in the order in which the sheets were given."""
        latest = {reading.sheet: reading for reading in self.said_of(species, SheetReading)}
        return [latest[sheet] for sheet in self.sheets if sheet in latest]

    def index(self, contents: Mapping[str, str]) -> FileIndex:
        same = (each.successors.items() for each in self.statements if isinstance(each, SameFiles))
        return FileIndex(contents, {earlier: later for pairs in same for earlier, later in pairs})

    def _layouts(self, reading: SheetReading) -> list[Layout]:
        given = self.sheets[reading.sheet]
        return layouts_of(read_label_sheet(given.content, given.title), reading)

    def matches(self, reading: SheetReading, files: FileIndex) -> RowMatches:
        layouts = self._layouts(reading)
        aliases: dict[str, str] = {}
        if any(layout.table.importer for layout in layouts):
            for other in (*self.readings(reading.species), reading):
                with suppress(InputError):  # that sheet's own reading reports it
                    aliases |= names_by_id(self._layouts(other))
        return match_rows(layouts, files, self._identified.get(reading.sheet, {}), aliases)

    def _named_in(self, sheet: int, files: FileIndex) -> dict[str, FileRef]:
        """By every species' reading of it. Those with the same columns find the same."""
        latest = {
            each.species: each for each in self.statements if isinstance(each, SheetReading) and each.sheet == sheet
        }
        distinct = {(each.by_content, *each.columns.items()): each for each in latest.values()}
        found: dict[str, FileRef] = {}
        for reading in distinct.values():
            with suppress(InputError):
                found |= self.matches(reading, files).files
        return found

    def unidentified(self, files: FileIndex) -> Iterator[Identified]:
        """What the names in statements mean, where they are not yet tied to any content."""
        for each in self.statements:
            if isinstance(each, GivenSheet):
                found = self._named_in(each.id, files)
            elif isinstance(each, TypedLabel | Verdict) and not each.file.content and files.find(each.file):
                found = {each.file.name: files.ref(each.file.name)}
            else:
                continue
            known = self._identified.get(each.id, {})
            if new := {name: file for name, file in found.items() if name not in known}:
                yield Identified(statement=each.id, files=new)
