"""BirdNET's candidates: taking its results in, and checking them. It needs no model."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError, count_of
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.birdnet_results import SUFFIXES
from gmil_core.labels.given_files import Given, at_path
from gmil_core.labels.verdicts import YES
from gmil_core.pipeline.checking.birdnet_candidates import Candidates, Detections, check_audible
from gmil_core.pipeline.checking.queues import QueueFilter, in_turns
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.birdnet_results import (
    KeptResults,
    add_results,
    candidates_for,
    detections_in,
    heard_as,
    kept_results,
    remove_results,
)
from gmil_core.project.labelling.sheets import add_species
from gmil_core.project.project import UNNAMED, Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files, typed_path
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.downloads import download_button
from gmil_core.ui.frame import start
from gmil_core.ui.modes.candidate_queue import CandidateMode
from gmil_core.ui.modes.listening import settings_before_cutting
from gmil_core.ui.modes.mode import scene_id
from gmil_core.ui.opening import choose
from gmil_core.ui.review.queue import ANSWERED, QUEUES, VISITS, filter_controls, why_empty
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, confirmed, in_address, kept, md, uploader

ORDERS = {"highest": "Highest confidence"} | {name: QUEUES[name] for name in ("random", VISITS, *ANSWERED)}
MODES = {"single": "One by one", "gallery": "Twelve at a time"}


def may_have_candidates(project: Project) -> bool:
    with suppress(InputError, OSError):  # the view says what is wrong
        return look(check_files(project)).source.medium.in_sequence
    return True


def _add_controls(species: Species) -> None:
    def add(given: Sequence[Given]) -> None:
        start(species, "Adding BirdNET's results", lambda own, progress: add_results(own.project, given, progress))

    def receive(uploads: Sequence[Any]) -> None:
        add([(each.name, each.getvalue()) for each in uploads])

    def add_path() -> None:
        add([at_path(typed_path(st.session_state["results at"]), SUFFIXES)])

    label = "BirdNET-Analyzer's results in any form: one file, several, or a ZIP"
    uploader(label, receive, "page", type=[*SUFFIXES, ".zip"], accept_multiple_files=True)
    with st.form("results on disk", border=False, clear_on_submit=True):
        st.text_input("Or their folder on this computer", key="results at", placeholder="Paste its full path")
        st.form_submit_button("Add these results", on_click=action(add_path))


def _results_menu(species: Species, every: Sequence[KeptResults], problems: Sequence[str]) -> None:
    icon = ":material/warning:" if problems else ":material/upload:"
    # Named for what it lists, so that it closes when that changes.
    with (
        st.popover("BirdNET's files", icon=icon, key=f"results/{[each.id for each in every]}"),
        st.container(width=520),
    ):
        for problem in problems:
            st.warning(md(problem))
        for each in every:
            with st.container(horizontal=True, vertical_alignment="center"):
                size = count_of(len(each.results.table), "row")
                st.markdown(f"{md(each.results.title)} &nbsp; :gray[{size}]", width="stretch")
                warning = "Its candidates are no longer offered. Your checks on them are kept."
                remove = action(remove_results, species.project, each.id)
                confirmed("Remove", warning, remove, f"results/{each.id}", type="tertiary")
        _add_controls(species)


def _look_for(species: Species, detections: Detections, common: str) -> None:
    """As the species that the project has for it, or else as a new one. A blank project's first gets its name."""
    project = species.project
    found = next((each for each in Species.all_of(project) if common in heard_as(each, detections)), None)
    if not (found := found or Species.named(project, common)):
        if species.name == UNNAMED and not any(getattr(each, "species", 0) for each in project.ledger.statements):
            (found := species).rename(common)
        else:
            found = add_species(species, common, reviewer())
    found.change(birdnet_name=common)  # so that it can be renamed
    choose(found)
    st.query_params["view"] = "candidates"


def _species_controls(species: Species, detections: Detections, own: Sequence[str]) -> None:
    """Choosing is apart from acting, as a verdict given to the wrong species is hard to find again."""

    def described(name: str) -> str:
        scientific = f" ({detections.scientific[name]})" if name in detections.scientific else ""
        return f"{name}{scientific}: {detections.counts[name]:,}"

    key = f"heard/{species.project.key}/{species.id}"
    offered: dict[str, Any] = {
        "format_func": described,
        "index": None,
        "placeholder": "Choose or type a species",
        "key": key,
    }
    common = st.selectbox(f"BirdNET heard {len(detections.counts):,} species", list(detections.counts), **offered)
    with st.container(horizontal=True):
        unusable = common is None or common in own
        st.button(
            "Check this species",
            on_click=action(_look_for, species, detections, common),
            disabled=unusable,
            type="primary",
            help="It becomes one of the project's species, if it is not yet.",
        )
        same = action(lambda: species.change(birdnet_name=common))
        st.button(f"It is BirdNET's name for {md(species.name)}", on_click=same, disabled=unusable)


def _queue(candidates: Candidates, answers: Array, files: SiteDays, order: str, only: QueueFilter) -> Array:
    table = candidates.table
    numbers = pd.Index(files.names).get_indexer(table.file)
    offered = answers == ANSWERED.get(order, UNKNOWN)
    offered &= only.allows_files(files)[numbers] & only.allows_scores(table.confidence.clip(0, 1))
    if order == VISITS:
        site_days = files.site_day_numbers[numbers]
        rows = np.flatnonzero(offered & ~np.isin(site_days, site_days[answers == YES]))
        return in_turns(rows, site_days[rows])
    rows = np.flatnonzero(offered)
    return np.random.default_rng(0).permutation(rows) if order == "random" else rows


def _answers(species: Species, candidates: Candidates, inventory: Inventory) -> Array:
    return candidates.answers(species.project.ledger.verdicts(species.id), inventory.index)


def _download(species: Species, candidates: Candidates, inventory: Inventory) -> bytes:
    names = dict.fromkeys(candidates.table.common, species.target)
    return csv_bytes(candidates.sheet(names, _answers(species, candidates, inventory)))


def _problems(every: Sequence[KeptResults], detections: Detections, candidates: Candidates) -> list[str]:
    of_files = [f"{name}: {' '.join(reasons)}" for name, reasons in candidates.report.reasons.items()]
    more = f" And {count_of(len(of_files) - 1, 'more file')} like it." if len(of_files) > 1 else ""
    notes = [note for each in every for note in each.results.notes]
    return list(filter(None, [*notes, detections.unmatched_in_words, of_files[0] + more if of_files else ""]))


def candidates_view(species: Species) -> None:
    project = species.project
    inventory = look(check_files(project))
    check_audible(inventory.source)
    if not (every := kept_results(project)):
        st.info(
            "Have you run BirdNET-Analyzer on these recordings? Its detections come here to be checked, and count "
            "for nothing until they are. Your checks are saved as checks. Press **Train** once, and the model learns "
            "from each further check by itself."
        )
        _add_controls(species)
        return
    detections = detections_in(every, inventory)
    own = heard_as(species, detections)
    candidates = candidates_for(own, detections, inventory)
    problems = _problems(every, detections, candidates)
    if candidates.table.empty:
        unheard = (
            "" if species.name == UNNAMED else f"BirdNET's results have no **{md(species.name)}** in these files. "
        )
        st.info(f"{unheard}Choose among the species that it heard.")
        _species_controls(species, detections, own)
        _results_menu(species, every, problems)
        return
    shown = (species, [each.id for each in every], own, list(candidates.extents))
    files = kept(
        "sites and days",
        shown,
        lambda: SiteDays.of(
            sites_and_times_of(species, inventory.source, inventory.index.contents), list(candidates.extents)
        ),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        plain = {"label_visibility": "collapsed"}
        order = in_address(st.selectbox, "Order", "order", list(ORDERS), format_func=ORDERS.get, width=230, **plain)
        mode = in_address(st.segmented_control, "Layout", "layout", list(MODES), format_func=MODES.get, **plain)
        with st.popover("Species", key=f"heard menu/{species.id}/{own}"), st.container(width=520):
            _species_controls(species, detections, own)
            table = partial(_download, species, candidates, inventory)
            label = f"Download the {count_of(len(candidates.table), 'candidate')} for {md(species.name)}, with checks"
            download_button(label, table, "candidates.csv", type="tertiary")
        _results_menu(species, every, problems)
        only = filter_controls(project, files, "BirdNET's confidence")
    identity = scene_id(shown, mode, order, only)
    rows = kept(
        "queue", identity, lambda: _queue(candidates, _answers(species, candidates, inventory), files, order, only)
    )
    if not len(rows):
        st.success(why_empty(order, only, "candidate"))
        return
    question = f"Which hold {species.name}?" if mode == "gallery" else f"Is {species.name} in the outlined stretch?"
    settings = kept("band", identity, lambda: settings_before_cutting(inventory))
    site_days = files if order == VISITS else None
    workbench(
        CandidateMode(
            species, inventory, settings, candidates, rows, site_days, id=identity, mode=mode, question=question
        )
    )
