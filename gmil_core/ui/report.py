"""The one button for the report, and then its downloads."""

from __future__ import annotations

import streamlit as st

from gmil_core.project.species import Species
from gmil_core.report.kept import current_report, write_report
from gmil_core.ui.downloads import download_button
from gmil_core.ui.frame import busy, start
from gmil_core.ui.widgets import action

FORMS = {".html": "the report (web page)", ".docx": "the report (Word)", ".zip": "both, with tables and bundle (ZIP)"}


def report_controls(species: Species) -> None:
    if not (bundle := current_report(species.project)).is_file():
        begin = action(start, species, "Writing the report", write_report)
        st.button(
            "Write the report", on_click=begin, disabled=busy(species), type="primary", icon=":material/description:"
        )
        return
    for form, label in FORMS.items():
        download_button(
            f"Download {label}", bundle.with_suffix(form).read_bytes, f"report{form}", icon=":material/download:"
        )
