"""A table in which a label is typed beside each file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from gmil_core.ui.components.assets import asset
from gmil_core.ui.components.outbox import Outbox

KEY = "label_grid"

_mount = st.components.v2.component("gmil_label_grid", js=asset("bundles/label_grid.js"), css=asset("label_grid.css"))


@dataclass(frozen=True)
class GridRow:
    text: str  # what the label cell holds
    reading: str  # how the text was understood, or why it was refused
    refused: bool


def label_grid(
    files: Sequence[str], rows: Mapping[str, GridRow], save: Callable[[str, Mapping[str, str]], None], *, scope: str
) -> None:
    """Draw the table, once to a page. A file with no row is blank, as most are in a large survey.

    ``save(scope, {file: text})`` is called before the page is drawn again, once for each cell or paste, with the scope
    that was on screen when it was typed. If it raises InputError or OSError, the message is shown and the labels are
    sent again. Text that is no label is not an error: store it, and send it back in a refused row.
    """
    outbox = Outbox(KEY)
    data = {
        "scope": scope,
        "files": list(files),
        "rows": [[file, row.text, row.reading, row.refused] for file, row in rows.items()],
        "receipt": outbox.receipt(),
    }
    _mount(key=KEY, data=data, on_outbox_change=outbox.receiver(save))
