"""How one species' reading of a sheet turned out."""

from __future__ import annotations

from dataclasses import dataclass, field

from gmil_core.errors import InputError, Message, Option, name_some
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.importers.camtrap_dp import MEDIA_ID
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheets.file_labels import SheetLabels, TableLabels, read_rows
from gmil_core.labels.sheets.file_matching import RowMatches
from gmil_core.labels.sheets.roles import Layout
from gmil_core.labels.sheets.tables import LabelSheet, read_label_sheet
from gmil_core.labels.sheets.targets import choose_target, layouts_of, require_rows
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.labels.text import QuestionError


@dataclass(frozen=True)
class SheetOutcome:
    """``problem`` is why some or all of it could not be read. ``unread`` are the tabs that name no file."""

    given: GivenSheet
    reading: SheetReading
    layouts: list[Layout]
    matched: int
    unmatched: list[str]
    problem: InputError | None
    tables: list[TableLabels] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def says(self) -> SheetLabels:
        """Of whole files. A later table goes before an earlier one."""
        merged = SheetLabels()
        for table in self.tables:
            merged.labels |= table.labels
            merged.sites |= table.sites
            merged.times |= table.times
        return merged


def _read_tables(sheet: LabelSheet, reading: SheetReading, matches: RowMatches) -> list[TableLabels]:
    layouts = layouts_of(sheet, reading)
    require_rows(sheet)
    if not any(layout["file"] for layout in layouts):
        raise QuestionError(
            Message(
                f"It is not clear which column of {sheet.title} names the files: it has {name_some(sheet.header, 12)}. "
                "Choose with ",
                Option("--column", "file=NAME"),
                ".",
            )
        )
    tables = [
        read_rows(layout, reading, rows, matches.refs)
        for layout, rows in zip(layouts, matches.rows, strict=True)
        if layout["file"]
    ]
    if reading.target and not any(table.speaks for table in tables):
        choose_target(sheet, reading.target, reading)
    return tables


def read_sheet_for(ledger: Ledger, reading: SheetReading, files: FileIndex) -> SheetOutcome:
    given = ledger.sheets[reading.sheet]
    layouts: list[Layout] = []
    matches = RowMatches()
    try:
        sheet = read_label_sheet(given.content, given.title)
        layouts = layouts_of(sheet, reading)
        matches = ledger.matches(reading, files)
        tables = _read_tables(sheet, reading, matches)
    except InputError as error:
        return SheetOutcome(given, reading, layouts, len(matches.files), matches.unmatched, error.with_traceback(None))
    problem = InputError(matches.ambiguous[0]) if matches.ambiguous else None
    read = [table.layout.table for table in tables]
    unread = [table.sheet.title for table in sheet.tables if table not in read] + sheet.other_tabs
    return SheetOutcome(given, reading, layouts, len(matches.files), matches.unmatched, problem, tables, unread)


def no_match(outcome: SheetOutcome, files: FileIndex) -> InputError | None:
    """For a sheet that is about other files."""
    has_events = any(table.event_rows for table in outcome.tables)
    if outcome.matched or has_events or not any(layout["file"] for layout in outcome.layouts):
        return None
    fact = (
        f"No name in {outcome.given.title} matches a file. The sheet has {name_some(outcome.unmatched) or 'none'}; "
        f"the files are {name_some(files.contents)}."
    )
    if any(layout["folder"] for layout in outcome.layouts):
        return QuestionError(
            Message(
                f"{fact} If they were moved out of those folders, choose none with ",
                Option("--column", "folder=none"),
                ".",
            )
        )
    if any(layout.names(layout["file"]) == [MEDIA_ID] for layout in outcome.layouts):
        return InputError(f"{fact} Give the package's media.csv first: it says which file each {MEDIA_ID} is.")
    return InputError(f"{fact} Write the files' names in its file column.")


def question_in(outcome: SheetOutcome) -> QuestionError | None:
    """What must be answered before a target can be chosen."""
    try:
        if outcome.layouts:
            choose_target(read_label_sheet(outcome.given.content, outcome.given.title), None, outcome.reading)
    except InputError as error:
        return error if isinstance(error, QuestionError) else None
    return None


def check_new_sheet(outcome: SheetOutcome, files: FileIndex) -> None:
    """Refuse a sheet that is about other files, or cannot be read as asked."""
    if problem := outcome.problem or no_match(outcome, files):
        raise problem
