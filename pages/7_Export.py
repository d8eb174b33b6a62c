"""Taking results away."""

import streamlit as st

from gmil_core.ui.export import archive_download, downloads
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.summaries.choices import all_findings

with page("Export", "Write the report, or take the results into R, Raven or BirdNET.") as species:
    if species.project.data_path and not all_findings(species).records:
        with st.expander("Save the project as it stands"):
            archive_download(species.project)
    downloads(species)
    st.page_link(DATA, label="To apply this model to next season's files, add them on Data")
