"""Taking results away."""

import streamlit as st

from gmil_core.project.models.runs import RUN
from gmil_core.ui.export import archive_download, downloads
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.results import require_run

with page("Export", "Take the results into R, Raven or BirdNET, and keep the model for new files.") as species:
    if species.result_id(RUN) is None and species.project.data_path:
        with st.expander("Save the project as it stands"):
            archive_download(species.project)
    run = require_run(species)
    downloads(species, run)
    archive_download(species.project)
    st.page_link(DATA, label="To apply this model to next season's files, add them on Data")
