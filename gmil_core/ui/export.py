"""The Export page's downloads."""

from __future__ import annotations

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import groupby

import streamlit as st

from gmil_core import limits
from gmil_core.errors import InputError, sentences
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.export import Export
from gmil_core.exports.result_tables import ResultTable
from gmil_core.project.archives import data_files, write_archive
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.models.results import Findings
from gmil_core.project.models.runs import Run
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files, check_truth
from gmil_core.ui.downloads import download_button, reporter, show_downloads
from gmil_core.ui.frame import RESULTS
from gmil_core.ui.summaries.choices import chosen_findings, download, gap_control
from gmil_core.ui.widgets import explain


def _offer(
    label: str, name: str, make: Callable[[], bytes], about: str, *, primary: bool = False, disabled: bool = False
) -> None:
    """The file is made only when the button is pressed."""
    button, text = st.columns([2, 5], vertical_alignment="center")
    kind = "primary" if primary else "secondary"
    with button:
        download_button(label, make, name, type=kind, width="stretch", disabled=disabled)
    text.markdown(about)


def _offer_export(export: Export, findings: Findings) -> None:
    make = partial(download, export, findings, reporter(export.file_name))
    offer = partial(_offer, f"Download {export.label}", export.file_name, make)
    try:
        about = explain(sentences(export.about, findings.details(export)))
    except InputError as error:
        offer(f":orange[{explain(error)}]", disabled=True)
        return
    if export.is_prose:
        prose = findings.prose(export)
        st.code(prose, language=None, wrap_lines=True, height=400 if len(findings.every) > 1 else "content")
    offer(about, primary=export.required)


def downloads(species: Species, run: Run) -> None:
    findings = chosen_findings(species, run)
    show_downloads()
    suited = [export for export in all_exports() if export.in_app and export.suits(run.segments.medium)]
    sections = list(dict.fromkeys(export.section for export in suited))
    suited.sort(key=lambda export: sections.index(export.section))
    for section, exports in groupby(suited, lambda export: export.section):
        st.subheader(section, anchor=False)
        if section == ResultTable.section:
            st.page_link(
                RESULTS,
                label="Results shows these as figures, and sets the rule and the occasion",
                icon=":material/bar_chart:",
            )
        for export in exports:
            _offer_export(export, findings)
            if "bout_gap_s" in export.heeds:
                with st.columns([2, 5])[1]:
                    gap_control(species.project)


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
