"""How a sheet was read, in words, for the app and the command line alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from gmil_core.errors import count_of, name_some
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.scales import SCALES
from gmil_core.labels.sheet_outcome import SheetOutcome
from gmil_core.labels.sheets.file_labels import TableLabels
from gmil_core.labels.statements import ROLES
from gmil_core.labels.text import UNMARKED

KIND_WORDS = {"presence": "yes or no", "count": "counts of segments", "share": "shares"}


def _columns(says: TableLabels) -> str:
    layout = says.layout
    roles = {role: layout[role] for role in ROLES}
    roles["value"] = says.columns
    if says.columns and not says.is_listed:
        roles["species"] = []
    used = {column for columns in roles.values() for column in columns}
    unused = [name for column, name in enumerate(layout.table.sheet.header) if name and column not in used]
    parts = [f"{role} = {name_some(layout.names(columns))}" for role, columns in roles.items() if columns]
    importer = f", as {layout.table.importer.name} writes it" if layout.table.importer else ""
    rest = f" Not used: {name_some(unused, 6)}." if unused else ""
    return f"{layout.table.sheet.title}{importer}: {'; '.join(parts)}.{rest}"


def _tally(says: TableLabels, target: str) -> str:
    within = [label for labels in says.within.values() for label in labels.values()]
    placed = Counter((label.kind, label.high > 0) for label in within if label is not UNMARKED)
    found = {kind for kind, _ in placed} | {label.kind for label in says.labels.values()}
    kinds = " and ".join(words for kind, words in KIND_WORDS.items() if kind in found)
    scale = f" on the {says.kind.title()} scale" if says.kind in SCALES else ""
    tallies = []
    if says.labels or not placed:
        yes = sum(label.present for label in says.labels.values())
        unknown = len(says.named - says.labels.keys() - says.within.keys())
        tallies.append(f"Files: {yes:,} yes, {len(says.labels) - yes:,} no, {unknown:,} unknown.")
    if placed:
        yes = sum(count for (_, present), count in placed.items() if present)
        noun = "Stretches" if says.layout["start"] else "Points"
        tallies.append(f"{noun}: {yes:,} yes, {placed.total() - yes:,} no, in {count_of(len(says.within), 'file')}.")
    if any(label is UNMARKED for label in within):
        tallies.append("The rest of those files is no.")
    return f"'{target}' is read as {kinds or 'unknown throughout'}{scale}. {' '.join(tallies)}"


def files_left_out(outcome: SheetOutcome, files: FileIndex) -> list[str]:
    named = {files.find(file) for table in outcome.tables for file in table.named}
    return [name for name in files.contents if name not in named]


def account_of(outcome: SheetOutcome, files: FileIndex) -> Iterator[str]:
    """Which column is what, the kind of label, how many say yes and no, and what did not match."""
    target = outcome.reading.target
    yield from outcome.given.notes
    for table in outcome.tables:
        yield _columns(table)
        if target:
            yield _tally(table, target) if table.speaks else f"It says nothing of '{target}'."
    if outcome.unread:
        yield f"Not read: {'; '.join(outcome.unread)}."
    if outcome.unmatched:
        rows = sum(table.unmatched_rows for table in outcome.tables)
        yield f"No file matches {count_of(rows, 'row')}: {name_some(outcome.unmatched)}."
    if outcome.tables and target and (left_out := files_left_out(outcome, files)):
        meaning = " They are read as no, unless something else labels them." if outcome.reading.unlisted == "no" else ""
        yield f"This sheet leaves out {count_of(len(left_out), 'file')}: {name_some(left_out)}.{meaning}"
