"""Each species' state in plain words, with its one next step."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.checking.needs import SITES, TRAIN, VISITS, Need, minutes_for, needs_of, state_in_words
from gmil_core.project.exploring import community_of
from gmil_core.project.files.inventory import FilesMovedError, look
from gmil_core.project.models.results import Findings
from gmil_core.project.models.runs import RUN
from gmil_core.project.models.training import TRAINING, train
from gmil_core.project.project import UNNAMED
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.frame import DATA, EXPLORE, EXPORT, REVIEW, ask_for_folder, start
from gmil_core.ui.opening import choose
from gmil_core.ui.summaries.choices import all_findings, exclusive_control
from gmil_core.ui.widgets import explained, md, next_step


def _go(species: Species, need: Need) -> None:
    with explained():
        if need.kind == TRAIN:
            start(species, TRAINING, train)
        choose(species)
        st.switch_page(REVIEW, query_params={"view": "gallery"} if need.kind == TRAIN else _queue_for(species, need))


def _queue_for(species: Species, need: Need) -> dict[str, str]:
    """A model's queue goes on to its further needs by itself."""
    return {} if species.result_id(RUN) else {"order": need.kind, "asking": "blank"}


def _whole_survey(species: Species, findings: Findings, needs: dict[Species, list[Need]]) -> bool:
    """The steps that serve all species at once. Returns whether there is any."""
    project = species.project
    community = community_of(project)
    names = len(community.to_confirm) if community else 0
    sites = sum(
        need.checks for each, own in needs.items() if not each.result_id(RUN) for need in own if need.kind == SITES
    )
    disputed = len(project.ledger.opinions.disputed)
    steps = [
        (order, f"{label}: up to {count_of(checks, 'clip')}, {minutes_for(checks)}")
        for order, label, checks in (
            ("disputed", "Decide disagreements", disputed),
            ("species", "Check which species are here", names),
            (SITES, "Settle every species' sites", sites),
        )
        if checks
    ]
    for order, label in steps[:1]:
        if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
            choose(next((each for each in needs if not each.result_id(RUN)), species))
            st.switch_page(REVIEW, query_params={"order": order})
    return bool(steps)


def show_overview(species: Species) -> None:
    project = species.project
    if project.data_path is None:
        next_step(DATA, "Add files")
        return
    try:
        look(check_files(project))
    except FilesMovedError as error:
        ask_for_folder(project, error)
        return
    findings = all_findings(species)
    records = dict(zip(findings.species, findings.records, strict=True))
    needs = {each: needs_of(each, own) for each, own in records.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        has_step = _whole_survey(species, findings, needs)
        if records:
            finished = not has_step and all(need.kind == VISITS for own in needs.values() for need in own)
            if st.button(
                "Next: the report" if finished else "See the report so far", type="primary" if finished else "secondary"
            ):
                st.switch_page(EXPORT)
            if finished:
                st.markdown("Every site is settled. Checking more would only sharpen activity and detection histories.")
        elif not has_step:
            next_step(
                *(
                    (EXPLORE, "Find out what is here")
                    if look(project).source.medium.in_sequence
                    else (DATA, "Add labels")
                )
            )
    exclusive_control(project)
    for each in sorted(Species.all_of(project), key=lambda each: (not needs.get(each), each.name.casefold())):
        if each not in records and each.name == UNNAMED:
            continue
        name, state, step = st.columns([3, 6, 5], vertical_alignment="center")
        name.markdown(f"**{md(each.name)}**")
        state.markdown(md(state_in_words(records[each])) if each in records else "Nothing has been said of it yet.")
        with step:
            if each not in records:
                st.page_link(
                    DATA,
                    label="Point out an example",
                    query_params={"project": project.key, "species": str(each.id), "view": "listen"},
                )
            elif not needs[each]:
                st.caption("More checking is no longer worth its time.")
            elif st.button(md(needs[each][0].in_words), key=f"need/{each.id}", width="stretch"):
                _go(each, needs[each][0])
