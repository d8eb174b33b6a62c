"""Random points that were each answered with the name of a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gmil_core.errors import name_some
from gmil_core.formats.cells import Sheet, find_column, is_unknown
from gmil_core.labels.checks.check_rows import RowProblems
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.verdicts import UNSURE, WORDS

CLASS = "class"
OTHER = "other"  # the ground that is none of the classes


def has_classes(header: Sequence[str]) -> bool:
    return find_column(header, ["verdict"]) is None and all(
        find_column(header, [each]) is not None for each in (CLASS, "draw")
    )


def as_verdicts(sheet: Sheet, classes: Sequence[str]) -> Sheet:
    """A row for each point and class. With no ``classes`` given, they are those that the sheet names."""
    column = sheet.require(CLASS)
    texts = {cells[column] for _, cells in sheet.rows}
    named = sorted(text for text in texts if not is_unknown(text) and text.casefold() not in (OTHER, WORDS[UNSURE]))
    known = {name_key(name): name for name in classes or named}
    problems = RowProblems()
    rows = []
    for number, cells in sheet.rows:
        text = cells[column]
        if text in named and name_key(text) not in known:
            problems.add(sheet.title, f"'{text}' is not a class. Write {name_some(classes, 12)} or '{OTHER}'.", number)
        is_decided = text in named or text.casefold() == OTHER
        rows += [
            (number, [*cells, name, str(int(name_key(text) == key)) if is_decided else text])
            for key, name in known.items()
        ]
    problems.refuse_any()
    return replace(sheet, header=[*sheet.header, "species", "verdict"], rows=rows)
