"""Choosing which file to look at: sorted, filtered, and kept in the page's address."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.pipeline.annotation import Annotation
from gmil_core.ui.widgets import forget_kept, in_address, stored

ORDERS = {
    "Most marked first": (["marked", "p_present"], False),
    "Fewest marked first": (["marked", "p_present"], True),
    "Likeliest first": (["p_present"], False),
    "By name": (["file"], True),
}
COLUMNS = {
    "file": "File",
    "file_label": "Label",
    "segments": "Segments",
    "marked": "Marked",
    "p_present": st.column_config.ProgressColumn(
        "Chance of a yes, ignoring the label", format="%.2f", min_value=0, max_value=1
    ),
}


def go_to_file(name: str) -> None:
    st.query_params["file"] = name
    st.query_params.pop("segment", None)
    forget_kept()


def listed_files(annotation: Annotation) -> pd.DataFrame:
    """The overview, as the controls drawn here filter and sort it."""
    table = annotation.overview()
    labels = annotation.labels
    filters = {
        "All files": table.segments >= 0,
        "Labelled with it": labels.positive,
        "Labelled without it": labels.labelled & ~labels.positive,
        "No label": ~labels.labelled,
        "With marked segments": table.marked > 0,
        "Doubted or conflicting labels": table.file.isin(annotation.label_problems()),
    }
    shown = filters[in_address(st.selectbox, "Show", "show", list(filters), label_visibility="collapsed")]
    columns, ascending = ORDERS[in_address(st.selectbox, "Sort", "sort", list(ORDERS), label_visibility="collapsed")]
    typed = st.query_params.get("find", "")
    unlabelled = {"label_visibility": "collapsed", "placeholder": "Name contains"}
    stored(st.text_input, "Name contains", typed, lambda text: st.query_params.update(find=text), **unlabelled)
    view = (annotation.saved.target, *(st.query_params.get(name) for name in ("show", "sort", "find")))
    if st.session_state.get("view", view) != view:  # a new order starts at its top
        go_to_file("")
    st.session_state["view"] = view
    table = table[shown & table.file.str.contains(typed, case=False, regex=False)]
    return table.sort_values(columns, ascending=ascending, kind="stable")


def file_list(table: pd.DataFrame) -> None:
    def open_row() -> None:
        if rows := st.session_state["file list"].selection.rows:
            go_to_file(table.file.iloc[rows[0]])

    with st.expander(f"All {len(table):,} of these files as a table"):
        choosing = {"key": "file list", "on_select": open_row, "selection_mode": "single-row"}
        st.dataframe(table, hide_index=True, column_config=COLUMNS, **choosing)  # type: ignore[call-overload]
