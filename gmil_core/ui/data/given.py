"""What the Data page's lists of sheets have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.labels.statements import GivenSheet, MetadataSheet
from gmil_core.ui.widgets import confirmed, md

REFUSALS_SHOWN = 3


def each_upload(receive: Callable[[Any], object]) -> Callable[[Sequence[Any]], None]:
    """One that is refused does not keep the others out."""

    def receive_all(uploads: Sequence[Any]) -> None:
        refusals = []
        for upload in uploads:
            try:
                receive(upload)
            except InputError as error:
                refusals.append(str(error))
        if refusals:
            count = f"Not added: {len(refusals):,} of {len(uploads):,}. " if len(uploads) > 1 else ""
            raise InputError(count + " ".join(refusals[:REFUSALS_SHOWN]))

    return receive_all


def given_heading(given: GivenSheet | MetadataSheet, warning: str, remove: Callable[[], None]) -> None:
    """The sheet's name, who gave it and when, and the button that removes it."""
    origin = ""
    if given.when:
        time = datetime.fromisoformat(given.when).astimezone()
        origin = f" &nbsp; :gray[from {md(given.who)}, {time:%d %b %Y, %H:%M}]"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{md(given.title)}**{origin}", width="stretch")
        confirmed("Remove the sheet", warning, remove, f"sheet/{given.id}", type="tertiary")
