"""How many of the open file's segments are the target."""

from __future__ import annotations

import streamlit as st

from gmil_core.plots.curves import count_figure
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.widgets import chart


def show_counts(species: Species, run: Run) -> None:
    # Worked out only while it is open, as it is drawn after every act on the workbench.
    section = st.expander("How many of this file's segments hold it", key="counts", on_change="rerun")
    if section.open and (name := st.query_params.get("file")) in run.segments.names:
        with section:
            one = run.annotation(species).of_file(run.segments.names.index(name))
            chart(count_figure(*one.count_distributions()))
