"""Who is speaking: the name that is saved with each statement."""

from __future__ import annotations

import getpass
from contextlib import suppress

import streamlit as st

from gmil_core.ui.widgets import stored


def _log_in_name() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unnamed"


def reviewer() -> str:
    if not st.session_state.get("reviewer"):
        st.session_state["reviewer"] = st.query_params.get("reviewer") or _log_in_name()
    return str(st.session_state["reviewer"])


def reviewer_box() -> None:
    def save(name: str) -> None:
        st.session_state["reviewer"] = st.query_params["reviewer"] = name.strip()

    stored(st.text_input, "Reviewer", reviewer(), save, help="Saved with each check and label.")
