"""Taking results away."""

import streamlit as st

from gmil_core.formats.model_file import model_bytes
from gmil_core.formats.output import csv_bytes
from gmil_core.ui.frame import page
from gmil_core.ui.results import require_run

with page("Export", "Take the results into R or a spreadsheet, and keep the model for new files.") as species:
    run = require_run(species)
    annotation = run.annotation(species)
    table = annotation.segment_table()

    st.subheader("Segments", anchor=False)
    st.markdown(
        f"One row for each of {len(table):,} segments. `label` is 1 for the {table.label.sum():,} "
        f"whose `posterior` reaches the cut-off of {species.cutoff:g}."
    )
    st.download_button("Download segments (CSV)", lambda: csv_bytes(table), "segments.csv", "text/csv", type="primary")
    st.dataframe(table.head(200), hide_index=True, height=250)

    st.subheader("Model", anchor=False)
    st.markdown("Label new files with `gmil predict model.gmil FOLDER --out segments.csv`.")
    st.download_button("Download the model", lambda: model_bytes(annotation.saved), "model.gmil")
