"""The Data page's sheets of sites, dates and covariates."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.summary import metadata_in_words, unshared_sites_in_words
from gmil_core.project.files.metadata import give_metadata, metadata_sheets, remove_metadata
from gmil_core.project.project import Project
from gmil_core.ui.data.given import each_upload, given_heading
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explain, md, show_complaint, uploader

AREA = "metadata"
EXAMPLES = """By file:

    file,site,date,time
    a.wav,north,2026-05-03,05:30

By site, where any further column is a covariate:

    site,utc_offset,habitat
    north,+2,wood

They hold for every species. Where two disagree, the later counts."""


def metadata_list(project: Project, sites_and_times: SitesAndTimes) -> None:
    def receive(upload: Any) -> None:
        give_metadata(project, upload.name, upload.getvalue(), reviewer())

    label = "Sites and times by file, or covariates and a UTC offset by site (optional)"
    uploader(label, each_upload(receive), AREA, type=TABLE_SUFFIXES, accept_multiple_files=True, help=EXAMPLES)
    show_complaint(AREA)
    for sheet in metadata_sheets(project):
        if (own := sites_and_times.metadata.parts.get(sheet.id)) is None:  # given in another tab, this moment
            continue
        with st.container(border=True):
            warning = f"Every species loses the sites, times and covariates from {md(sheet.title)}. Labels stay."
            given_heading(sheet, warning, action(remove_metadata, project, sheet.id, area=AREA))
            if own.problem:
                st.error(f"It is not used for now. {explain(own.problem)}", icon=":material/error:")
            else:
                st.caption("  \n".join(map(md, metadata_in_words(own))))
    if lines := unshared_sites_in_words(sites_and_times):
        st.warning("  \n".join(map(md, lines)), icon=":material/warning:")
