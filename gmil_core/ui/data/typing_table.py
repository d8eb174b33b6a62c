"""The Data page's table in which labels are typed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.labelling import TYPED, Labelling
from gmil_core.project.labelling.labels import set_typed_kind, type_labels
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.components.label_grid import GridRow, label_grid
from gmil_core.ui.data.sheet_controls import KINDS
from gmil_core.ui.downloads import download_button
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import stored
from gmil_core.ui.wording import in_app_words


def _row(name: str, said: Labelling) -> GridRow:
    label = said.labels.get(name)
    if refusal := said.refused.get(name):
        still = f" It is still {label.in_words}." if label else ""
        return GridRow(refusal.text, in_app_words(refusal.reason) + still, refused=True)
    others = "".join(f"; not {claim.label.text} ({claim.origin})" for claim in said.overruled(name) if claim.label)
    if label is None:
        return GridRow("", others and f"unknown{others}", refused=False)
    typed = f" ({TYPED})" if said.claims[name][-1].origin == TYPED else ""
    return GridRow(label.text, label.in_words + typed + others, refused=False)


def _save(who: str, scope: str, texts: Mapping[str, str]) -> None:
    """Labels go to the species that was on screen when they were typed."""
    key, _, number = scope.rpartition("/")
    type_labels(Species(check_files(Project.open(key)), int(number)), texts, who)


def _as_sheet(names: Sequence[str], said: Labelling) -> bytes:
    texts = [said.labels[name].spelled_out if name in said.labels else "" for name in names]
    return csv_bytes(pd.DataFrame({"file": names, "label": texts}))


def typing_table(species: Species, names: Sequence[str], said: Labelling) -> None:
    st.caption("Or type beside each file: yes, no, a count (3-5) or a share (25-50%). Blank means unknown.")
    rows = {name: _row(name, said) for name in [*said.labels, *said.claims, *said.refused]}
    label_grid(names, rows, partial(_save, reviewer()), scope=f"{species.project.key}/{species.id}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stored(
            st.selectbox,
            "Kind of label, for numbers that you type",
            species.settings.typed_kind or "",
            lambda kind: set_typed_kind(species, kind or None, reviewer()),
            options=list(KINDS),
            format_func=KINDS.get,
        )
        sheet = partial(_as_sheet, names, said)
        download_button("Download as a sheet", sheet, "labels.csv", type="tertiary")
