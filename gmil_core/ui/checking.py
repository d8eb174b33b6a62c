"""Notes on what became of the checks."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.models.training import last_changes
from gmil_core.project.species import Species


def note_set_aside(set_aside: int) -> None:
    with st.container():
        if set_aside:
            st.info(
                f"Kept, but not in use: {count_of(set_aside, 'check')} on files that have been replaced or removed, "
                "or given when the files were cut differently. They apply again if those files, or that cut, come back."
            )


def show_changes(species: Species) -> None:
    with st.container():
        if (changes := last_changes(species)) is None:
            return
        table = pd.DataFrame(
            [(name, *change) for name, change in changes.items()], columns=["File", "Newly marked", "No longer marked"]
        )
        gained, lost = (int(table[column].sum()) for column in table.columns[1:])
        title = (
            f"The last training marked {gained:,} more segments and unmarked {lost:,}, in "
            f"{count_of(len(table), 'file')}"
        )
        with st.expander(title, icon=":material/compare_arrows:"):
            st.dataframe(table, hide_index=True)
