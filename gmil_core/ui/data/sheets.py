"""The Data page's label sheets: adding them, how each is read, and removing them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of, name_some
from gmil_core.labels.given_files import at_path, is_loose_table
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.sheet_account import account_of
from gmil_core.labels.sheet_outcome import SheetOutcome, no_match, question_in
from gmil_core.labels.text import QuestionError
from gmil_core.media.sources.source import Source
from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.labelling.community import look_for_all, unread_targets
from gmil_core.project.labelling.sheets import ChoiceNeededError, EarlierLabels, give_files, point_at, remove_sheet
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import typed_path
from gmil_core.ui.data.given import each_upload, given_heading
from gmil_core.ui.data.sheet_controls import AREA, reading_controls
from gmil_core.ui.opening import choose
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explain, md, show_complaint, uploader

QUESTION = "column question"
SHEETS_OFFERED = 3


def _sheets_beside(project: Project, source: Source) -> list[Path]:
    """Sheets that came along with the first files."""
    folder = project.data_path
    sheets = (name for name in source.ignored if name.lower().endswith((".csv", ".xlsx")))
    own = (name.removeprefix(f"{project.settings.data_name}/") for name in sheets)
    near = sorted((name for name in own if name.count("/") < 2), key=lambda name: (name.count("/"), name))
    return [folder / name for name in near[:SHEETS_OFFERED] if (folder / name).is_file()] if folder else []


def _point(species: Species, sheet: int, target: str, fate: EarlierLabels | None = None) -> None:
    st.session_state.pop(QUESTION, None)
    try:
        choose(point_at(species, sheet, target or None, reviewer(), fate))
    except ChoiceNeededError:
        st.session_state[QUESTION] = (species, sheet, target)


def _ask_fate(species: Species, sheet: int, target: str) -> None:
    ledger = species.project.ledger
    verdicts = count_of(len(ledger.verdicts(species.id)), "verdict")
    typed = count_of(len({each.file for each in ledger.typed(species.id)}), "typed label")
    old = md(species.name)
    new = md(target)
    st.warning(f"**{old}** has {verdicts} and {typed}, besides any from other sheets. What becomes of them?")
    choices = {
        EarlierLabels.STAYS: f"Leave them with {old}, and make {new} a species of its own",
        EarlierLabels.APPLIES: f"Keep them: {new} is the same species",
        EarlierLabels.DELETED: f"Delete them for good, and look for {new} instead",
    }
    for fate, label in choices.items():
        answer = action(_point, species, sheet, target, fate, area=AREA)
        st.button(label, on_click=answer, type="primary" if fate is EarlierLabels.STAYS else "secondary")
    st.button("Cancel", on_click=st.session_state.pop, args=(QUESTION, None), type="tertiary")


def _show_sheet(species: Species, outcome: SheetOutcome, inventory: Inventory) -> None:
    given = outcome.given
    title = md(given.title)
    warning = f"{md(species.name)} loses the labels from {title}. Other sheets, typed labels and checks stay."
    given_heading(given, warning, action(remove_sheet, species, given.id, area=AREA))
    reading_controls(species, outcome, inventory.source.medium, partial(_point, species, given.id))
    if not outcome.problem and (others := unread_targets(species, given.id)):
        label = (
            f"Look for its {len(others)} other species too" if outcome.reading.target else "Look for all its species"
        )
        about = md(f"Adds {name_some(others, 12)} to the project, to be trained together.")
        add = action(look_for_all, species, given.id, reviewer(), area=AREA)
        st.button(label, key=f"all species/{given.id}", on_click=add, help=about, icon=":material/add:")
    files = inventory.index
    problem = outcome.problem or (None if outcome.reading.target else question_in(outcome))
    if (question := st.session_state.get(QUESTION)) and question[:2] == (species, given.id):
        _ask_fate(*question)
    elif isinstance(problem, QuestionError):
        st.warning(explain(problem), icon=":material/help:")
    elif problem:
        st.error(explain(problem), icon=":material/error:")
    elif not outcome.reading.target:
        st.info(f"{title} gives {md(species.name)} no labels, only any sites and dates. Choose under 'Labels from'.")
    if not problem and isinstance(hint := no_match(outcome, files), QuestionError):
        st.warning(explain(hint), icon=":material/help:")
    heading = [f"Labels were read from {given.title} like this."] if outcome.reading.target and outcome.tables else []
    st.caption("  \n".join(map(md, [*heading, *account_of(outcome, files)])))
    if unmatched := outcome.unmatched:
        with st.expander(f"{count_of(len(unmatched), 'name')} in the sheet matched no file", icon=":material/warning:"):
            st.dataframe(pd.DataFrame({"Name in the sheet": unmatched}), hide_index=True)


def _give_uploads(species: Species, source: Source, uploads: Sequence[Any]) -> None:
    """Tables that come together make one sheet."""
    files = [(upload.name, upload.getvalue()) for upload in uploads]
    tables = [file for file in files if is_loose_table(*file, source)]
    batches = [[file] for file in files if not is_loose_table(*file, source)] + ([tables] if tables else [])
    each_upload(lambda batch: give_files(species, batch, reviewer()))(batches)


def _tables_folder(use: Callable[[Path], None]) -> None:
    def use_typed() -> None:
        use(typed_path(st.session_state["tables folder"]))

    with st.expander("Raven tables or Audacity labels", key="marked tables"):
        st.caption(
            "Drop the tables above, or a ZIP of them, or name their folder. Each is named after its recording, or "
            "has Raven's Begin File. Events exported from gmil work too."
        )
        with st.form("tables in a folder", border=False, clear_on_submit=True):
            st.text_input("Their folder on this computer", key="tables folder", placeholder="Paste its full path")
            st.form_submit_button("Read the tables", on_click=action(use_typed, area=AREA))


def sheet_list(species: Species, said: Labelling, inventory: Inventory) -> None:
    def use(path: Path) -> None:
        give_files(species, [at_path(path)], reviewer())

    timed = inventory.source.medium.in_sequence
    uploader(
        "A sheet with the files' names, and labels or species beside them. Sheets add up.",
        partial(_give_uploads, species, inventory.source),
        AREA,
        type=[*TABLE_SUFFIXES, ".zip"] if timed else TABLE_SUFFIXES,
        accept_multiple_files=True,
    )
    if timed:
        _tables_folder(use)
    show_complaint(AREA)
    titles = {outcome.given.title for outcome in said.sheets}
    for path in _sheets_beside(species.project, inventory.source):
        if path.name not in titles:
            st.button(
                f"Use {md(path.name)}, found with the files", key=str(path), on_click=action(use, path, area=AREA)
            )
    for outcome in said.sheets:
        with st.container(border=True):
            _show_sheet(species, outcome, inventory)
