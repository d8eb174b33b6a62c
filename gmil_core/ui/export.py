"""The Export page's downloads."""

from __future__ import annotations

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import streamlit as st

from gmil_core import limits
from gmil_core.errors import InputError, sentences
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.export import Export
from gmil_core.project.archives import data_files, write_archive
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.models.results import Findings
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files, check_truth
from gmil_core.ui.downloads import download_button, reporter, show_downloads
from gmil_core.ui.report import report_controls
from gmil_core.ui.summaries.choices import chosen_findings, download, gap_control
from gmil_core.ui.widgets import explain

# The last takes whatever the others have not named.
PURPOSES = {
    "Results, for R or a spreadsheet": (
        *(
            "presence",
            "cover",
            "plot-cover",
            "camera-events",
            "activity-by-hour",
            "activity-by-sun",
            "activity-by-date",
        ),
        *("histories", "detections", "accuracy", "error-rates"),
    ),
    "Every mark": ("out", "events", "bouts", "files"),
    "Keep your work": ("verdict-log", "measuring-log", "report", "model-out"),
    "For other programs": (),
}


def _offer(label: str, name: str, make: Callable[[], bytes], about: str, *, disabled: bool = False) -> None:
    """The file is made only when the button is pressed."""
    button, text = st.columns([2, 5], vertical_alignment="center")
    with button:
        download_button(label, make, name, width="stretch", disabled=disabled)
    text.markdown(about)


def _offer_export(export: Export, findings: Findings) -> None:
    make = partial(download, export, findings, reporter(export.file_name))
    offer = partial(_offer, f"Download {export.label}", export.file_name, make)
    try:
        if not findings.taken_by(export)[1]:
            raise InputError("It is made from a model's marks, and no model has been trained.")
        about = explain(sentences(export.about, findings.details(export)))
    except InputError as error:
        offer(f":orange[{explain(error)}]", disabled=True)
        return
    offer(about)


def downloads(species: Species) -> None:
    findings = chosen_findings(species)
    show_downloads()
    with st.container(horizontal=True, vertical_alignment="center"):
        report_controls(species)
        st.caption("Effort, a map, species by site, activity, accuracy and methods, as a web page and for Word.")
    medium = findings.records[0].medium
    suited = {export.option: export for export in all_exports() if export.in_app and export.suits(medium)}
    del suited["methods"]  # the report has it
    for tab, options in zip(st.tabs(list(PURPOSES)), PURPOSES.values(), strict=True):
        with tab:
            for export in [suited.pop(each) for each in options or list(suited) if each in suited]:
                _offer_export(export, findings)
                if "bout_gap_s" in export.heeds:
                    with st.columns([2, 5])[1]:
                        gap_control(species.project)
            if "model-out" in options:
                archive_download(species.project)


@lru_cache(maxsize=2)
def _megabytes(inventory: Inventory) -> float:
    return sum(path.stat().st_size for path in inventory.source.on_disk.values() if path.exists()) / 1e6


def archive_download(project: Project) -> None:
    for species in Species.all_of(project):
        check_truth(species)
    megabytes = 0.0
    with suppress(InputError):  # the work can be saved while the files are away
        megabytes = _megabytes(look(check_files(project)))
    fits = 0 < megabytes < 0.9 * limits.UPLOAD_MEGABYTES
    with_files = st.checkbox(f"Include the files themselves ({megabytes:,.0f} MB)", value=fits, disabled=not fits)

    def make() -> bytes:
        write_archive(project, buffer := io.BytesIO(), data_files(project) if with_files and fits else {})
        return buffer.getvalue()

    about = "Labels, checks, truths, models and results for every species. Open it from Home on any computer."
    _offer("Download the project (ZIP)", f"{project.key}.zip", make, about)
