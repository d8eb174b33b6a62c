"""One species' labels as they stand today, derived from the statements.

The latest statement about a file counts. The earlier ones stay, and count again if it is taken back.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from gmil_core.errors import InputError, name_some
from gmil_core.labels.folder_names import labels_from_folders
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet import read_label_sheet
from gmil_core.labels.sheet_rows import SheetSays, read_rows
from gmil_core.labels.statements import FileRef, GivenSheet, SheetReading
from gmil_core.labels.text import FileLabel, notes_on, notes_on_column, parse_typed

TYPED = "typed"
Value = TypeVar("Value")


@dataclass(frozen=True)
class Claim:
    """What one sheet, or the typing, says of a file. ``order`` is its statement's id."""

    order: int
    origin: str
    label: FileLabel | None


@dataclass(frozen=True)
class Refusal:
    text: str
    reason: str


@dataclass(frozen=True)
class SheetOutcome:
    """How a sheet was read. ``problem`` is why some or all of it could not be."""

    given: GivenSheet
    reading: SheetReading
    says: SheetSays
    matched: int
    unmatched: list[str]
    problem: InputError | None


@dataclass
class Labelling:
    """By the files' present names. ``within`` has the labels of stretches and places, by file and place."""

    labels: dict[str, FileLabel] = field(default_factory=dict)
    within: dict[tuple[str, tuple[float, ...]], FileLabel] = field(default_factory=dict)
    sites: dict[str, str] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)  # oldest first
    refused: dict[str, Refusal] = field(default_factory=dict)
    sheets: list[SheetOutcome] = field(default_factory=list)
    set_aside: set[FileRef] = field(default_factory=set)  # spoken of, but not among the files

    def overruled(self, name: str) -> list[Claim]:
        """The claims that the file's present label goes against."""
        label = self.labels.get(name)
        earlier = self.claims.get(name, [])[:-1]
        return [claim for claim in earlier if claim.label and not (label and claim.label.agrees_with(label))]

    @property
    def disagreements(self) -> dict[str, str]:
        """For each file, in words. Typing a label settles the matter."""
        return {
            name: f"'{used.label.text}' from {used.origin} is used, but "
            + " and ".join(f"{claim.origin} says '{claim.label.text}'" for claim in others if claim.label)
            + "."
            for name, (*_, used) in self.claims.items()
            if used.label and used.origin != TYPED and (others := self.overruled(name))
        }

    @property
    def notes(self) -> list[str]:
        """Readings that a person might not expect."""
        of_columns = [note for sheet in self.sheets for note in notes_on_column(sheet.says.labels.values())]
        return list(dict.fromkeys([*notes_on(self.labels.values()), *of_columns]))

    def check(self) -> None:
        """Refuse to go on while a sheet's labels cannot all be read."""
        for sheet in self.sheets:
            if sheet.problem and sheet.reading.target:
                raise sheet.problem


def read_sheet_for(ledger: Ledger, reading: SheetReading, files: FileIndex) -> SheetOutcome:
    given = ledger.sheets[reading.sheet]
    matches = ledger.matches(given.id, files)
    problem = InputError(matches.ambiguous[0]) if matches.ambiguous else None
    try:
        says = read_rows(read_label_sheet(given.content, given.title), reading, matches.files)
    except InputError as error:
        says = SheetSays()
        problem = error
    return SheetOutcome(given, reading, says, len(matches.files), matches.unmatched, problem)


def check_new_sheet(outcome: SheetOutcome, files: FileIndex) -> None:
    """Refuse a sheet that is about other files, or cannot be read as asked."""
    if outcome.problem:
        raise outcome.problem
    if not outcome.matched:
        raise InputError(
            f"No name in {outcome.given.title} matches a file. The sheet has {name_some(outcome.unmatched)}; "
            f"the files are {name_some(files.contents)}. Write the files' names in its file column."
        )


def _by_name(said: Mapping[FileRef, Value], files: FileIndex) -> dict[str, Value]:
    """What was said under a file's own name goes before what it inherits from a copy that has gone."""
    found = [(files.find(file), file.name, value) for file, value in said.items()]
    return {name: value for name, _, value in sorted(found, key=lambda each: each[0] == each[1]) if name}


def _typed_claims(ledger: Ledger, species: int, files: FileIndex, result: Labelling) -> Iterator[tuple[str, Claim]]:
    """The latest readable one for each file. Also notes the refused, the placed and the set aside."""
    latest = {}
    for typed in ledger.typed(species):
        if (name := files.find(typed.file)) is None:
            result.set_aside.add(typed.file)
            continue
        result.refused.pop(name, None)
        try:
            label = parse_typed(typed.text, typed.kind, "Not used")
        except InputError as error:
            result.refused[name] = Refusal(typed.text, str(error))
            continue
        if not typed.within:
            latest[name] = Claim(typed.id, TYPED, label)
        elif label:
            result.within[name, typed.within] = label
        else:
            result.within.pop((name, typed.within), None)
    yield from latest.items()


def derive(ledger: Ledger, species: int, files: FileIndex) -> Labelling:
    result = Labelling(sheets=[read_sheet_for(ledger, reading, files) for reading in ledger.readings(species)])
    claims = defaultdict(list)
    if not any(sheet.reading.target for sheet in result.sheets):
        for name, label in labels_from_folders(files.contents).items():
            claims[name].append(Claim(0, "its folder", label))
    titles = [sheet.given.title for sheet in result.sheets]
    for place, sheet in enumerate(result.sheets):
        earlier = titles[:place].count(sheet.given.title)
        origin = f"{sheet.given.title} ({earlier + 1})" if earlier else sheet.given.title
        for name, label in _by_name(sheet.says.labels, files).items():
            claims[name].append(Claim(sheet.given.id, origin, label))
        for name, placed in _by_name(sheet.says.within, files).items():
            result.within |= {(name, where): label for where, label in placed.items()}
        result.sites |= _by_name(sheet.says.sites, files)
        result.times |= _by_name(sheet.says.times, files)
        result.set_aside.update(file for file in (*sheet.says.labels, *sheet.says.within) if files.find(file) is None)
    for name, claim in _typed_claims(ledger, species, files, result):
        claims[name].append(claim)
    result.set_aside.update(each.file for each in ledger.verdicts(species) if files.find(each.file) is None)

    result.claims = {
        name: sorted(claims[name], key=lambda claim: claim.order) for name in files.contents if name in claims
    }
    result.labels = {name: said[-1].label for name, said in result.claims.items() if said[-1].label}
    return result
