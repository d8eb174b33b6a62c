"""Taking results away."""

import streamlit as st

from gmil_core.formats.model_file import model_bytes
from gmil_core.ui import export_view
from gmil_core.ui.apply_view import apply_form
from gmil_core.ui.frame import page
from gmil_core.ui.results import require_run

with page("Export", "Take the results into R, Raven or BirdNET, and keep the model for new files.") as species:
    source = export_view.available_source(species)
    if species.result_id("run") is None and source.names:
        with st.expander("Save the project as it stands"):
            export_view.archive_download(species, source)
    run = require_run(species)
    annotation = run.annotation(species)

    st.subheader("Tables", anchor=False)
    export_view.table_downloads(species, run, annotation, source)
    if run.layout.medium != "table":
        st.subheader("For other programs", anchor=False)
        export_view.folder_downloads(species, annotation, source)

    st.subheader("For your methods section", anchor=False)
    st.code(export_view.methods_text(species, run, annotation), language=None, wrap_lines=True)

    st.subheader("Model and project", anchor=False)
    about = "For `gmil predict model.gmil FOLDER --out segments.csv`, or to apply from Home."
    export_view.offer("Download the model", "model.gmil", lambda: model_bytes(annotation.saved), about)
    export_view.archive_download(species, source)
    with st.expander("Apply this model to a new folder"):
        apply_form(annotation.saved, species.project.get("network"))
