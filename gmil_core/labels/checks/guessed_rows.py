"""What a program guessed of photos, as a table for a person to fill in."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from gmil_core.errors import InputError
from gmil_core.formats.column_values import clean_texts
from gmil_core.labels.sheets.file_matching import names_by_id
from gmil_core.labels.sheets.roles import find_layout
from gmil_core.labels.sheets.species_names import species_in
from gmil_core.labels.sheets.tables import LabelSheet, LabelTable
from gmil_core.labels.sheets.targets import layouts_of
from gmil_core.media.sources.file_names import NameIndex


def guessed_rows(sheets: Sequence[LabelSheet], files: Sequence[str]) -> pd.DataFrame:
    """Points get a blank `verdict`, and whole photos a blank `present`."""
    by_id = names_by_id(layout for sheet in sheets for layout in layouts_of(sheet))
    index = NameIndex(files)
    found = []
    for table in (table for sheet in sheets for table in sheet.tables):
        if (guessed := table.guessed) is None:
            continue
        layout = find_layout(LabelTable(guessed, table.tab, table.importer), {}, by_content=True)
        roles = [role for role in ("file", "x", "y", "species") if layout[role]]
        if "species" in roles:
            rows = pd.DataFrame({role: clean_texts(guessed.cells(layout[role][0])) for role in roles})
            names = {typed: index.find(by_id.get(typed, typed), guessed.title) for typed in rows.file.unique()}
            rows = rows.assign(file=rows.file.map(names), **{"verdict" if "x" in roles else "present": ""})
            found.append(rows[rows.file.notna() & rows.species.map(species_in).astype(bool)])
    if not sum(map(len, found)):
        raise InputError(
            f"{sheets[0].title} holds no program's guesses about these photos. "
            "Give MegaDetector's results, CoralNet's points, or Camtrap DP's media and observations."
        )
    return pd.concat(found)
