"""Giving sheets to a species, choosing how it reads them, and taking them back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum

from gmil_core.errors import InputError
from gmil_core.labels.given_files import Given, sheets_from
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet_outcome import no_match, read_sheet_for
from gmil_core.labels.sheets.first_reading import check_columns, settled
from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.labels.sheets.targets import (
    choose_target,
    layouts_of,
    names_a_species,
    targets_in,
    tells_of_sites_and_times,
)
from gmil_core.labels.statements import GivenSheet, Identified, SheetReading, Statement, now
from gmil_core.labels.text import QuestionError
from gmil_core.project.files.inventory import look, scan_files
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import UNNAMED, Project
from gmil_core.project.species import Species
from gmil_core.project.store import statements
from gmil_core.project.store.settings import TruthChoice


class EarlierLabels(Enum):
    """What becomes of all that was said of a species, when it is pointed at a column with another name."""

    STAYS = "stays"  # with the species as it is; the column gets a species of its own
    APPLIES = "applies"  # the column is the same species
    DELETED = "deleted"


class ChoiceNeededError(InputError):
    """The user must say what becomes of the earlier labels."""


def _own_names(species: Species) -> set[str]:
    return {name.casefold() for name in (species.name, species.settings.subject) if name and name != UNNAMED}


def _other_statements(species: Species, sheet: int) -> list[Statement]:
    ledger = species.project.ledger
    other_sheets = [reading for reading in ledger.readings(species.id) if reading.target and reading.sheet != sheet]
    return [*ledger.verdicts(species.id), *ledger.typed(species.id), *other_sheets]


def _is_stranger(species: Species, target: str | None) -> bool:
    own = _own_names(species)
    return bool(own and target and names_a_species(target) and target.casefold() not in own)


def _own_target(species: Species, targets: list[str]) -> str | None:
    return next((target for target in targets if target.casefold() in _own_names(species)), None)


def _try(species: Species, ledger: Ledger, reading: SheetReading, *, must_match: bool = False) -> None:
    """Refuse a sheet that cannot be read. One that only raises a question is let in, and asked about later."""
    files = look(species.project).index
    outcome = read_sheet_for(ledger, reading, files)
    for problem in (outcome.problem, no_match(outcome, files) if must_match else None):
        if problem and not isinstance(problem, QuestionError):
            raise problem


def _unasked_target(species: Species, targets: list[str], sheet: int) -> str | None:
    """The column with the species' name; or the sheet's only one, if the species has no other labels to lose."""
    target = _own_target(species, targets) or (targets[0] if len(targets) == 1 else None)
    return None if _is_stranger(species, target) and _other_statements(species, sheet) else target


def _take_name(species: Species, target: str | None) -> None:
    if target and names_a_species(target):
        named_by_sheet = species.name in (UNNAMED, species.settings.subject)
        if named_by_sheet and not Species.named(species.project, target):
            species.rename(target)
        species.change(subject=target)


def give_sheet(species: Species, title: str, content: bytes, who: str) -> None:
    give_files(species, [(title, content)], who)


def give_files(species: Species, files: Iterable[Given], who: str) -> None:
    for given in sheets_from(files, look(species.project).source):
        _give(species, replace(given, who=who))


def _reads(species: Species, content: bytes) -> bool:
    ledger = species.project.ledger
    return any(ledger.sheets[each.sheet].content == content for each in ledger.readings(species.id))


def _give(species: Species, given: GivenSheet) -> None:
    """It joins the earlier sheets of every species that it names. One that cannot be read is refused."""
    project = species.project
    content = given.content
    who = given.who
    sheet = read_label_sheet(content, given.title)
    ledger = project.ledger
    again = [each for each in ledger.readings(species.id) if ledger.sheets[each.sheet].content == content]
    earlier = again[-1] if again else SheetReading(species=species.id, sheet=0)
    reading = replace(earlier, id=0, sheet=ledger.next_id, who=who, when=now())
    reading = settled(sheet, reading, look(project).index.contents, sorted(_own_names(species)))
    targets = targets_in(sheet, reading)
    has_lists = any(layout.lists or layout["species"] for layout in layouts_of(sheet, reading))
    if not (targets or has_lists or tells_of_sites_and_times(sheet, reading)):
        choose_target(sheet, None, reading)  # says what is missing
    if not again:
        reading = replace(reading, target=_unasked_target(species, targets, 0))
    _try(species, ledger.adding(given), reading, must_match=True)
    of_others = [
        replace(reading, species=other.id, target=target, kind=None)
        for other in Species.all_of(project)
        if other != species and (target := _own_target(other, targets)) and not _reads(other, content)
    ]
    with project.transaction() as db:
        number = statements.insert(db, given)
        for each in (reading, *of_others):
            statements.insert(db, replace(each, sheet=number))
    for replaced in again:
        remove_sheet(species, replaced.sheet)
    if not again:
        _take_name(species, reading.target)
    scan_files(project)


def reading_of(species: Species, sheet: int) -> SheetReading:
    for reading in species.project.ledger.readings(species.id):
        if reading.sheet == sheet:
            return reading
    raise InputError("That sheet has been removed. Reload the page.")


def _checked(species: Species, reading: SheetReading) -> SheetReading:
    _try(species, species.project.ledger, reading)
    return replace(reading, id=0, species=species.id, when=now())


def change_reading(species: Species, reading: SheetReading) -> None:
    """For the kind of label, and the files left out. If the sheet cannot be read so, nothing changes."""
    species.project.record([_checked(species, reading)])


def change_column(species: Species, sheet: int, role: str, name: str | None, who: str) -> None:
    """A blank is no column, and None leaves it to be found. It is kept even if the sheet cannot yet be read so."""
    project = species.project
    given = project.ledger.sheets[(reading := reading_of(species, sheet)).sheet]
    content = read_label_sheet(given.content, given.title)
    check_columns([content], [name or ""])
    before = targets_in(content, reading)
    columns = {other: header for other, header in reading.columns.items() if other != role}
    if name is not None:
        columns[role] = name
    group = None if role == "site" else reading.group
    reading = replace(reading, id=0, columns=columns, group=group, by_content=True, who=who, when=now())
    targets = targets_in(content, reading)
    if reading.target not in targets and targets != before:
        reading = replace(reading, target=_unasked_target(species, targets, sheet))
        _take_name(species, reading.target)
    project.record([reading])
    scan_files(project)


def point_at(species: Species, sheet: int, target: str | None, who: str, fate: EarlierLabels | None = None) -> Species:
    """Take labels from this column, or from none. Returns the species that now reads it."""
    project = species.project
    reading = _checked(species, replace(reading_of(species, sheet), target=target, kind=None, who=who))
    others = _other_statements(species, sheet) if _is_stranger(species, target) else []
    if others and fate is None:
        raise ChoiceNeededError(f"Say what becomes of the checks and labels of '{species.name}'.")
    if others and target and fate is EarlierLabels.STAYS:
        species = Species.named(project, target) or add_species(species, target, who)
    elif others and fate is EarlierLabels.DELETED:
        refuse_while_busy(project.key)
    with project.transaction() as db:
        if fate is EarlierLabels.DELETED and others:
            statements.delete(db, [each.id for each in others if not isinstance(each, SheetReading)])
            for other in (each for each in others if isinstance(each, SheetReading)):
                statements.insert(db, replace(other, id=0, target=None, who=who, when=now()))
            db.execute("DELETE FROM results WHERE species = ?", (species.id,))
        statements.insert(db, replace(reading, species=species.id))
    if others and fate is EarlierLabels.APPLIES:
        species.change(subject=target)
    else:
        _take_name(species, target)
    return species


def remove_sheet(species: Species, sheet: int) -> None:
    """From this species. Others that read it keep it."""
    readings = species.project.ledger.said_of(species.id, SheetReading)
    with species.project.transaction() as db:
        statements.delete(db, [reading.id for reading in readings if reading.sheet == sheet])
    drop_unread_sheets(species.project)


def drop_unread_sheets(project: Project) -> None:
    ledger = project.ledger
    unread = ledger.sheets.keys() - {each.sheet for each in ledger.statements if isinstance(each, SheetReading)}
    notes = [each.id for each in ledger.statements if isinstance(each, Identified) and each.statement in unread]
    with project.transaction() as db:
        statements.delete(db, [*unread, *notes])


def add_species(beside: Species, name: str, who: str) -> Species:
    """It starts from the other's truth files, and the sheets that may speak of it or of sites and dates."""
    project = beside.project
    species = Species.create(project, name)
    species.change(truth=TruthChoice(files=beside.settings.truth.files))
    ledger = project.ledger
    for reading in ledger.readings(beside.id):
        given = ledger.sheets[reading.sheet]
        sheet = read_label_sheet(given.content, given.title)
        targets = targets_in(sheet, reading)
        target = _own_target(species, targets)
        if target or len(targets) > 1 or reading.group or tells_of_sites_and_times(sheet, reading):
            own = replace(reading, id=0, species=species.id, target=target, kind=None, who=who, when=now())
            project.record([own])
            _take_name(species, target)
    return species


def delete_species(species: Species) -> None:
    species.delete()
    drop_unread_sheets(species.project)
