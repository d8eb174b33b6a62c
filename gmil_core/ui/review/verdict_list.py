"""All the checks that stand, as a table in which they can be changed."""

from __future__ import annotations

import secrets
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.errors import count_of
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import NO, UNSURE, WORDS, YES
from gmil_core.project.checking import verdicts
from gmil_core.project.checking.verdicts import ShownAnswer
from gmil_core.project.files.inventory import look
from gmil_core.project.models.runs import load_run
from gmil_core.project.species import Species, species_names
from gmil_core.ui.access import check_files
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.frame import ANNOTATE, DATA
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.modes.clips import ClipMode, clips_of
from gmil_core.ui.modes.mode import scene_id
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, in_address, md, stored

ANY = "Any check"
CHANGES = {"Yes": YES, "No": NO, "Unsure": UNSURE, "Clear": UNKNOWN}


def _table(species: Species, listed: Sequence[Verdict]) -> pd.DataFrame:
    inventory = look(check_files(species.project))
    files = inventory.index
    view = VIEWS[inventory.source.medium]
    names = species_names(species.project)
    return pd.DataFrame(
        {
            "Species": [names[each.species] for each in listed],
            "File": [files.find(each.file) or each.file.name for each in listed],
            "Segment": pd.array([None if each.place.is_stretch else each.place.number for each in listed], "Int64"),
            "Place": [view.place_in_words(each.place.box) if each.place.box else "" for each in listed],
            "Check": [WORDS[each.answer] for each in listed],
            "Note": [each.note for each in listed],
            "Reviewer": [each.who for each in listed],
            "When (UTC)": [each.when[:19].replace("T", " ") for each in listed],
        }
    )


def _filtered(table: pd.DataFrame) -> pd.DataFrame:
    answer = in_address(
        st.selectbox, "Check", "answer", [ANY, *WORDS.values()], label_visibility="collapsed", width=180
    )
    typed = st.query_params.get("find", "")
    label = "Species, file, note or reviewer contains"
    looks = {"label_visibility": "collapsed", "placeholder": label}
    stored(st.text_input, label, typed, lambda text: st.query_params.update(find=text), **looks)
    words = table.Species + "\n" + table.File + "\n" + table.Note + "\n" + table.Reviewer
    return table[words.str.contains(typed, case=False, regex=False) & ((table.Check == answer) | (answer == ANY))]


def _edit_controls(species: Species, chosen: Sequence[Verdict], shown: str) -> None:
    """The keys name what is ``shown``, so that a second click cannot reach other rows."""
    batch = secrets.token_hex(8)
    who = reviewer()

    def change(answer: int | None) -> None:
        note = st.session_state[f"note/{shown}"].strip() if answer is None else None
        answers = [
            ShownAnswer(
                each.file,
                each.place,
                each.answer if answer is None else answer,
                each.answer,
                each.note if note is None else note,
                None if each.species == species.id else each.species,
            )
            for each in chosen
        ]
        verdicts.record_shown(species, answers, batch, who)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Change {len(chosen):,} to" if chosen else "Tick rows to change them to", width="content")
        for label, answer in CHANGES.items():
            st.button(label, on_click=action(change, answer), disabled=not chosen, key=f"{label}/{shown}")
        st.text_input(
            "Note",
            chosen[0].note if len(chosen) == 1 else "",
            key=f"note/{shown}",
            on_change=action(change, None),
            disabled=not chosen,
            placeholder="Note",
            label_visibility="collapsed",
        )


def _undo_button(species: Species, standing: Sequence[Verdict]) -> None:
    who = reviewer()
    if last := next((each for each in standing if each.who == who and each.batch), None):
        batch = [each for each in species.project.ledger.all_verdicts if each.batch == last.batch]
        kinds = len({each.species for each in batch})
        size = count_of(len(batch), "check") + (f" on {kinds} species" if kinds > 1 else "")
        hint = f"Takes back {size}, starting with {WORDS[last.answer]} in {md(last.file.name)}."
        undo = action(verdicts.undo, species, last.batch)
        st.button("Undo my last", on_click=undo, help=hint, icon=":material/undo:", key=f"undo/{last.batch}")


def _play(species: Species, chosen: Sequence[Verdict]) -> None:
    inventory = look(species.project)
    if not (clips := clips_of(inventory, [(each, "") for each in chosen])):
        return
    first = clips[0]
    owner = Species(species.project, int(first.species))
    address = {"project": species.project.key, "species": str(owner.id), "file": first.file}
    if run := load_run(owner):
        one = run.of_file(inventory.index.ref(first.file))
        is_stretch = one is not None and first.place.is_stretch
        number = (
            int(one.medium.overlap_with(one, first.place.box[:2]).argmax())
            if one and is_stretch
            else first.place.number
        )
        st.page_link(ANNOTATE, label="Open the whole file", query_params=address | {"segment": str(number)})
    else:
        st.page_link(DATA, label="Open the whole file", query_params=address | {"view": "listen"})
    identity = scene_id("listed", [(each.species, each.file, each.place.box, each.place.number) for each in chosen])
    workbench(ClipMode(species, inventory, clips, id=identity, mode="single", isAside=True))


def verdict_list(species: Species) -> None:
    if not (standing := verdicts.standing(*Species.all_of(species.project, with_unlisted=True))):
        st.info("There are no checks yet.")
        return
    listed = [each for each in standing if each.answer != UNKNOWN or each.note]
    with st.container(horizontal=True, vertical_alignment="center"):
        table = _filtered(_table(species, listed)) if listed else pd.DataFrame()
        _undo_button(species, standing)
    st.caption(f"{len(table):,} of {count_of(len(listed), 'check')}, newest first. Tick a row to play it or change it.")
    # A selection is of row numbers, so it must not outlast the rows.
    shown = str(hash(tuple(listed[row].id for row in table.index)))
    event = st.dataframe(
        table,
        hide_index=True,
        height=215,
        placeholder="",
        key=f"verdicts/{shown}",
        on_select="rerun",
        selection_mode="multi-row",
    )
    rows = event["selection"]["rows"]
    chosen = [listed[row] for row in table.index[rows]]
    _edit_controls(species, chosen, f"{shown}/{rows}")
    _play(species, chosen)
