"""What Annotate and Review share about verdicts: who gives them, and teaching them to the model."""

from __future__ import annotations

import getpass
from contextlib import suppress

import pandas as pd
import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.errors import count_of
from gmil_core.project import verdicts
from gmil_core.project.species import Species
from gmil_core.ui.widgets import action, stored
from gmil_core.workflows.placing import NO, YES
from gmil_core.workflows.survey import Layout


def reviewer() -> str:
    if not st.session_state.get("reviewer"):
        st.session_state["reviewer"] = st.query_params.get("reviewer") or "unnamed"
        with suppress(OSError, KeyError):
            st.session_state["reviewer"] = st.query_params.get("reviewer") or getpass.getuser()
    return str(st.session_state["reviewer"])


def reviewer_box() -> None:
    def save(name: str) -> None:
        st.session_state["reviewer"] = st.query_params["reviewer"] = name.strip()

    stored(st.text_input, "Reviewer", reviewer(), save, help="Saved with each verdict.")


def verdict_buttons(species: Species, layout: Layout, row: int, current: int) -> None:
    choices = (("Yes, it is", YES, "Y"), ("No, it is not", NO, "N"), ("Clear", UNKNOWN, None))
    with st.container(horizontal=True):
        for label, answer, key in choices:
            give = action(verdicts.record, species, layout, {row: answer}, reviewer())
            st.button(label, on_click=give, shortcut=key, disabled=answer == current)


def note_set_aside(set_aside: int) -> None:
    with st.container():
        if set_aside:
            st.info(
                f"Kept, but not in use: {count_of(set_aside, 'verdict')} given when the files were cut "
                "differently, which "
                "cannot settle any of the present segments. They apply again if you go back to that cut."
            )


def show_changes(species: Species) -> None:
    with st.container():
        if (changes := species.get("changes")) is None:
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
