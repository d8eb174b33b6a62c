"""Taking results away."""

import streamlit as st

from gmil_core.project.runs import RUN
from gmil_core.ui.applying import apply_form
from gmil_core.ui.export import archive_download, downloads
from gmil_core.ui.frame import page
from gmil_core.ui.results import require_run

with page("Export", "Take the results into R, Raven or BirdNET, and keep the model for new files.") as species:
    if species.result_id(RUN) is None and species.project.data_path:
        with st.expander("Save the project as it stands"):
            archive_download(species.project)
    run = require_run(species)
    annotation = run.annotation(species)
    downloads(species, run, annotation)
    archive_download(species.project)
    with st.expander("Apply this model to a new folder"):
        apply_form(annotation.saved, species.project.settings.network)
