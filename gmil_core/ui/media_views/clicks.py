"""The segment that was clicked."""

from __future__ import annotations

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gmil_core.ui.widgets import chart


def clickable_chart(figure: go.Figure, key: str) -> None:
    """A click puts the segment's number in the page's address."""

    def remember() -> None:
        if points := st.session_state[key].selection.points:
            data = points[0]["customdata"]
            st.query_params["segment"] = str(int(data["0"] if isinstance(data, dict) else data[0]))
            st.session_state["play"] = True

    chart(figure.update_layout(dragmode="zoom"), key=key, on_select=remember, selection_mode="points")


def clicked_segment(segments: pd.DataFrame) -> pd.Series | None:
    number = st.query_params.get("segment", "")
    return segments.iloc[int(number)] if number.isdecimal() and int(number) < len(segments) else None
