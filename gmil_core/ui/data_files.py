"""The Data page's first step: getting files into the project."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from gmil_core.errors import count_of, name_some
from gmil_core.formats.feature_table import TABLE_SUFFIXES
from gmil_core.project.project import FilesMovedError, Project
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import ask_for_folder, source_of
from gmil_core.ui.widgets import action, explained, md, show_complaint
from gmil_core.workflows.source import NOUNS, Source

AREA = "files"


def uploader(label: str, receive: Callable[[Any], object], area: str, **options: Any) -> None:
    """Hands each upload to ``receive`` at once and then empties, because Streamlit keeps uploads only in memory."""
    counter = f"uploads/{label}"
    key = f"{counter}/{st.session_state.get(counter, 0)}"

    def take() -> None:
        if uploaded := st.session_state[key]:
            st.session_state[counter] = st.session_state.get(counter, 0) + 1
            receive(uploaded)

    st.file_uploader(label, key=key, on_change=action(take, area=area), **options)


def _path_form(project: Project) -> None:
    with st.form("in place", border=False):
        hint = "The files are read where they are, and never changed. Best for large surveys."
        st.text_input("Folder on this computer", key="folder", placeholder="Paste the folder's full path", help=hint)
        use = action(lambda: project.read_in_place(typed_path(st.session_state["folder"])), area=AREA)
        st.form_submit_button("Use this folder", on_click=use)


def _ways_in(project: Project) -> None:
    def add(uploads: list[Any]) -> None:
        project.add_uploads([(upload.name, upload) for upload in uploads])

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
        uploader(label, lambda upload: project.add_table(upload.name, upload.getvalue()), AREA, type=TABLE_SUFFIXES)


def _describe(project: Project, source: Source) -> None:
    if table := source.table:
        sizes = f"{count_of(len(table.names), 'bag')}, {count_of(len(table.bags.features), 'segment')}"
        unused = f" Not used as features: {name_some(table.others, 8)}." if table.others else ""
        st.success(md(f"{source.title}: {sizes}, {count_of(len(table.columns), 'feature')}.{unused}"))
        return
    usable = len(source.of_medium(source.medium))
    where = f"read in place from {project.data_path}" if project.reads_in_place else "kept in the project"
    others = f" {count_of(len(source.names) - usable, 'file')} of another kind will be skipped." * (
        usable < len(source.names)
    )
    st.success(md(f"{count_of(usable, NOUNS[source.medium])}, {where}.{others}"))


def files_step(project: Project) -> Source | None:
    st.subheader("1. Files", anchor=False)
    source = None
    with st.container(), explained():
        if project.data_path:
            try:
                _describe(project, source := source_of(project))
            except FilesMovedError as error:
                ask_for_folder(project, error)
    with st.expander("Add or change files" if source else "Add files", expanded=source is None):
        if source and (source.table or project.reads_in_place):
            st.caption("What you add here is used instead of the above. Labels stay with files of the same name.")
        _ways_in(project)
    show_complaint(AREA)
    return source if source and source.names else None
