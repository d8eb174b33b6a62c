"""Files, labels, and how the files are cut."""

import streamlit as st

from gmil_core.ui.data.cut import cut_step
from gmil_core.ui.data.files import files_step
from gmil_core.ui.data.findings import site_and_time_findings
from gmil_core.ui.data.labels import labels_step
from gmil_core.ui.data.listening import listening_view
from gmil_core.ui.frame import TRAIN, page

with page("Data", "Add your files, and say which of them hold what you are looking for.") as species:
    if not listening_view(species) and (inventory := files_step(species)):
        labels_step(species, inventory)
        site_and_time_findings(species, inventory)
        cut_step(species.project, inventory)
        st.page_link(TRAIN, label="When the labels are in, train a model")
