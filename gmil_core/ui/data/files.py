"""The Data page's first step: getting files into the project."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gmil_core.errors import count_of, name_some
from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.project.files.changes import (
    UPLOADS,
    add_table,
    add_uploads,
    delete_files,
    is_upload,
    put_back_files,
    read_in_place,
    rename_file,
)
from gmil_core.project.files.inventory import FilesMovedError, Inventory, look
from gmil_core.project.labelling.birdnet_results import result_ids
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store.settings import Location
from gmil_core.ui.access import check_files, typed_path
from gmil_core.ui.components.upload_progress import count_uploads
from gmil_core.ui.data.findings import FILES_AT_ONCE, file_findings
from gmil_core.ui.data.other_results import other_results
from gmil_core.ui.data.seasons import seasons_step
from gmil_core.ui.frame import DATA, EXPLORE, TRAIN, ask_for_folder
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.results import has_labels
from gmil_core.ui.widgets import action, confirmed, explained, md, next_step, rename_form, show_complaint, uploader

AREA = "files"


def _path_form(project: Project) -> None:
    with st.form("in place", border=False):
        hint = "The files are read where they are, and never changed. Best for large surveys."
        st.text_input("Folder on this computer", key="folder", placeholder="Paste the folder's full path", help=hint)
        use = action(lambda: read_in_place(project, typed_path(st.session_state["folder"])), area=AREA)
        st.form_submit_button("Use this folder", on_click=use)


def _ways_in(project: Project) -> None:
    def add(uploads: list[Any]) -> None:
        add_uploads(project, [(upload.name, upload) for upload in uploads])

    files, folder, in_place, table = st.tabs(
        ["Upload files or a ZIP", "Upload a folder", "Folder on disk", "Feature table"]
    )
    with files:
        uploader("Recordings, photos or a ZIP of them", add, AREA, accept_multiple_files=True)
    with folder:
        uploader("A folder, with its subfolders", add, AREA, accept_multiple_files="directory")
    with in_place:
        _path_form(project)
    with table:
        label = "Features that you computed yourself: a 'bag' column and numeric columns, one row per segment"
        uploader(label, lambda upload: add_table(project, upload.name, upload.getvalue()), AREA, type=TABLE_SUFFIXES)


def _rename_or_delete(project: Project, inventory: Inventory) -> None:
    key = f"files/{project.key}/{inventory.fingerprint}"
    names = inventory.source.names
    if len(names) > FILES_AT_ONCE:  # a longer list slows the browser
        part = st.text_input("Name contains", key=f"{key}/part").casefold()
        names = [name for name in names if part in name.casefold()]
        if len(names) > FILES_AT_ONCE:
            st.caption(f"{len(names):,} files fit. The first {FILES_AT_ONCE:,} are offered; type more to find others.")
    chosen = st.multiselect("Files", names[:FILES_AT_ONCE], key=key, placeholder="Type part of a name")
    if len(chosen) == 1:
        rename_form("New name", chosen[0], lambda new: rename_file(project, chosen[0], new), key, AREA)
    if chosen:
        fate = "are left out of this project; nothing on disk changes"
        if any(is_upload(project, inventory.source.paths.get(name)) for name in chosen):
            fate = "are deleted from the project for good"
        warning = f"{md(name_some(chosen))} {fate}. Their labels and checks are kept, and apply again if they return."
        confirmed(
            f"Delete {count_of(len(chosen), 'file')}", warning, action(delete_files, project, chosen, area=AREA), key
        )
    if left_out := project.settings.left_out:
        label = f"Put back the {count_of(len(left_out), 'file')} left out"
        st.button(label, on_click=action(put_back_files, project, area=AREA))


def _where(project: Project) -> str:
    if len(locations := project.settings.locations) > 1:
        return f"from {len(locations)} folders"
    return f"read in place from {project.data_path}" if project.reads_in_place else "kept in the project"


def _first_step(species: Species, inventory: Inventory) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if has_labels(species) and not result_ids(species.project):
            next_step(TRAIN, "Next: train")
        elif inventory.source.medium.in_sequence:
            next_step(EXPLORE, "Next: what is here?")
            st.caption("If you know which files hold your species, label them below instead.")
        elif VIEWS[inventory.source.medium].has_pictures and st.button("Next: point out an example", type="primary"):
            st.switch_page(DATA, query_params={"view": "listen"})


def files_step(species: Species) -> Inventory | None:
    project = species.project
    st.subheader("1. Files", anchor=False)
    inventory = None
    with st.container(), explained():
        if project.data_path:
            try:
                inventory = look(check_files(project))
                st.success(md(inventory.source.summary(_where(project))))
                _first_step(species, inventory)
                file_findings(project, inventory.source)
            except FilesMovedError as error:
                ask_for_folder(project, error)
    with st.expander("Add or change files" if inventory else "Add files", expanded=inventory is None):
        if inventory and project.settings.data != Location(UPLOADS):
            first = "the first folder" if project.settings.seasons else "the above"
            st.caption(f"What you add here is used instead of {first}. Labels follow each file's content.")
        _ways_in(project)
    if inventory and inventory.source.paths:
        seasons_step(species, AREA)
    if inventory:
        other_results(species, inventory)
        with st.expander("Rename or delete files"):
            _rename_or_delete(project, inventory)
    show_complaint(AREA)
    count_uploads(key="upload_progress")
    return inventory if inventory and inventory.source.names else None
