"""The Data page's way in for BirdNET-Analyzer's results, and for checks that were made elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import streamlit as st

from gmil_core import limits
from gmil_core.errors import InputError, count_of
from gmil_core.labels.checks.birdnet_results import SUFFIXES, GivenTable, on_disk
from gmil_core.labels.checks.verdict_sheet import has_verdicts, read_verdict_sheet
from gmil_core.progress import Progress
from gmil_core.project.checking.importing import import_checks
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.labelling.birdnet_results import add_results, detections_in, kept_results, remove_results
from gmil_core.project.species import Species
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import start
from gmil_core.ui.widgets import action, confirmed, explain, md, uploader

IMPORTED = "imported"


def _checks_in(title: str, content: bytes | Path) -> bytes | None:
    """If it is a table of checks that somebody has filled in."""
    if isinstance(content, Path):
        content = content.read_bytes() if content.is_file() and content.stat().st_size <= limits.MARKED_BYTES else b""
    with suppress(InputError):
        return content if has_verdicts(read_verdict_sheet(content, title)) else None
    return None


def _add(species: Species, given: Sequence[GivenTable]) -> None:
    said: list[str] = []
    st.session_state[IMPORTED] = (species.project, said)

    def work(species: Species, progress: Progress) -> None:
        results = []
        for title, content in given:
            if checks := _checks_in(title, content):
                said.append(import_checks(species, PurePosixPath(title).name, checks, progress))
            else:
                results.append((title, content))
        if results:
            add_results(species.project, results, progress)

    start(species, "Adding the tables", work)


def other_results(species: Species, inventory: Inventory) -> None:
    def receive(uploads: Sequence[Any]) -> None:
        _add(species, [(each.name, each.getvalue()) for each in uploads])

    project, said = st.session_state.get(IMPORTED, (None, []))
    with st.container():
        if said and project == species.project:
            st.success(md(" ".join(said)))
    kept = kept_results(project := species.project)
    title = "Add BirdNET-Analyzer's results, or a" if inventory.source.medium.in_sequence else "Add a"
    with st.expander(f"{title} table of checks", expanded=st.query_params.get("open") == "results"):
        for each in kept:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"{md(each.results.title)} &nbsp; :gray[{count_of(len(each.results), 'row')}]", width="stretch"
                )
                warning = "Its candidates are no longer offered. Your checks on them are kept."
                confirmed(
                    "Remove", warning, action(remove_results, project, each.id), f"results/{each.id}", type="tertiary"
                )
        notes = [note for each in kept for note in each.results.notes]
        for note in filter(None, [*notes, kept and detections_in(kept, inventory).unmatched_in_words]):
            st.warning(explain(str(note)))
        label = "Results in any form, or tables with a filled-in 'verdict' column: one file, several, or a ZIP"
        uploader(label, receive, "page", type=[*SUFFIXES, ".zip"], accept_multiple_files=True)
        with st.form("results on disk", border=False, clear_on_submit=True):
            st.text_input(
                "Or their folder on this computer, which is best for large ones",
                key="results at",
                placeholder="Paste its full path",
            )
            add = action(lambda: _add(species, [on_disk(typed_path(st.session_state["results at"]))]))
            st.form_submit_button("Add these results", on_click=add)
