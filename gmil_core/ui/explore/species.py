"""The species that BirdNET proposes, by site."""

from __future__ import annotations

from importlib.util import find_spec

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.labels.verdicts import NO
from gmil_core.media.audio.birdnet.embeddings import BirdNet
from gmil_core.project.checking.needs import minutes_for
from gmil_core.project.exploring import Community, run_birdnet
from gmil_core.project.labelling.birdnet_results import kept_results
from gmil_core.project.labelling.proposed import start_species
from gmil_core.project.project import UNNAMED
from gmil_core.project.species import Species
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import DATA, OVERVIEW, REVIEW, busy, start
from gmil_core.ui.opening import choose
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explain, md, next_step, stored


def ways_to_names(species: Species, label: str = "Listen with BirdNET", *, primary: bool = True) -> None:
    def save(text: str) -> None:
        species.project.change(network=str(typed_path(text)) if text.strip() else None)

    model = BirdNet.pretrained
    lacking = model.unavailable or (
        ""
        if find_spec(model.package)
        else "It needs an extra: run `python run.py add birdnet`, and start the app again."
    )
    begin = action(start, species, "Listening with BirdNET", run_birdnet)
    st.button(
        label,
        on_click=begin,
        type="primary" if primary and not lacking else "secondary",
        disabled=busy(species) or bool(lacking),
    )
    st.caption(f"{lacking} {model.licence}")
    if not lacking:
        own = species.project.settings.network or ""
        stored(st.text_input, f"Your own copy: {model.own_copy}", own, save, placeholder="Leave empty to download it")
    st.page_link(DATA, label="Or add results that BirdNET-Analyzer has made", query_params={"open": "results"})


def _table(community: Community) -> pd.DataFrame:
    clips = community.clips
    unrejected = clips[clips.answer != NO].groupby(["common", "site"]).confidence.max()
    cells = unrejected.map("{:.2f}".format).reindex(clips.groupby(["common", "site"]).size().index, fill_value="no")
    by_site = cells.unstack(fill_value="")
    for common, sites in community.confirmed_at.items():
        by_site.loc[common, sorted(sites)] = "✓"
    each = clips.drop_duplicates(["common", "site"]).groupby("common", sort=False)
    table = pd.DataFrame({"Scientific name": each.scientific.first(), "Candidates": each.heard.sum()})
    table = table.iloc[(~table.index.isin(community.confirmed_at.keys())).argsort(kind="stable")]
    return table.join(by_site.fillna(""), rsuffix=" (site)").rename_axis("Species").reset_index(allow_duplicates=True)


def _validate(species: Species, community: Community, common: str) -> None:
    own = community.species.get(common)
    (found := start_species(species, own.name if own else common, reviewer())).change(birdnet_name=common)
    choose(found)
    st.switch_page(REVIEW, query_params={"order": "measure"})


def show_species(species: Species, community: Community) -> None:
    table = _table(community)
    waiting = community.to_confirm
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(waiting):
            if st.button(
                "Next: check each species' best clips",
                type="primary",
                icon=":material/arrow_forward:",
                icon_position="right",
            ):
                st.switch_page(REVIEW, query_params={"order": "species"} if species.result_id("run") else {})
        else:
            next_step(OVERVIEW, "Next: the overview and the report")
        left = (
            f" The rest take up to {count_of(len(waiting), 'clip')}, {minutes_for(len(waiting))}."
            if len(waiting)
            else ""
        )
        st.markdown(
            f"BirdNET proposes {len(table):,} species, and you have confirmed {len(community.confirmed_at):,}.{left}"
        )
        with st.popover("Listen again"):
            ways_to_names(species, "Listen to all the files again", primary=False)
    for note in (note for each in kept_results(species.project) for note in each.results.notes):
        st.caption(f":material/info: {explain(note)}")
    st.dataframe(table, hide_index=True, height=min(420, 35 * len(table) + 38))
    st.caption(
        "A tick means that a person confirmed it there. A number is the highest confidence, and counts for nothing yet."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = {"index": None, "placeholder": "Choose a species", "label_visibility": "collapsed", "width": 300}
        common = st.selectbox("One species", table.iloc[:, 0], **offered)  # type: ignore[call-overload]
        if st.button("Measure its threshold", disabled=common is None):
            _validate(species, community, common)
        if species.name != UNNAMED and species not in community.species.values():
            same = action(lambda: species.change(birdnet_name=common))
            st.button(f"It is BirdNET's name for {md(species.name)}", on_click=same, disabled=common is None)
