"""The Export page's downloads."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import streamlit as st

from gmil_core import limits
from gmil_core.errors import InputError
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.export import Export, Part, Results
from gmil_core.project.archives import data_files, write_archive
from gmil_core.project.project import Project
from gmil_core.project.results import results_of_all
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files, check_truth
from gmil_core.ui.results import chosen_runs, files_of
from gmil_core.ui.widgets import explain, md


def _offer(
    label: str, name: str, make: Callable[[], bytes], about: str, *, primary: bool = False, disabled: bool = False
) -> None:
    """The file is made only when the button is pressed."""
    button, text = st.columns([2, 5], vertical_alignment="center")
    kind = "primary" if primary else "secondary"
    button.download_button(label, make, name, type=kind, on_click="ignore", width="stretch", disabled=disabled)  # type: ignore[arg-type]
    text.markdown(about)


def _offer_export(export: Export, whole: Part, every: Sequence[Results]) -> None:
    make = partial(export.download, whole, every)
    offer = partial(_offer, f"Download {export.label}", export.file_name, make)
    try:
        about = md(f"{export.about} {export.details(every)}")
    except InputError as error:
        offer(f":orange[{explain(error)}]", disabled=True)
        return
    if export.is_prose:
        st.code(make().decode(), language=None, wrap_lines=True)
    offer(about, primary=export.required)


def downloads(species: Species, run: Run) -> None:
    source = None
    with suppress(InputError):  # the page has said that the files are away
        source = files_of(species, run)
    whole, every = results_of_all(chosen_runs(species, run), source)
    suited = [export for export in all_exports() if export.suits(run.segments.medium)]
    sections = list(dict.fromkeys(export.section for export in suited))
    suited.sort(key=lambda export: sections.index(export.section))
    for section, exports in groupby(suited, lambda export: export.section):
        st.subheader(section, anchor=False)
        for export in exports:
            _offer_export(export, whole, every)


def archive_download(project: Project) -> None:
    for species in Species.all_of(project):
        check_truth(species)
    files = {}
    with suppress(InputError):  # the work can be saved while the files are away
        files = data_files(check_files(project))
    megabytes = sum(path.stat().st_size for path in files.values() if path.exists()) / 1e6
    fits = bool(files) and megabytes < 0.9 * limits.UPLOAD_MEGABYTES
    with_files = st.checkbox(f"Include the files themselves ({megabytes:,.0f} MB)", value=fits, disabled=not fits)

    def make() -> bytes:
        write_archive(project, buffer := io.BytesIO(), files if with_files else {})
        return buffer.getvalue()

    about = "Labels, verdicts, truths, models and results for every species. Open it from Home on any computer."
    _offer("Download the project (ZIP)", f"{project.key}.zip", make, about)
