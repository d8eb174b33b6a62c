"""What is in the recordings, before anything is labelled."""

import streamlit as st

from gmil_core.project.exploring import community_of, saved_groups
from gmil_core.project.files.inventory import look
from gmil_core.ui.access import check_files
from gmil_core.ui.explore.groups import group_button, show_groups
from gmil_core.ui.explore.species import show_species, ways_to_names
from gmil_core.ui.frame import DATA, OVERVIEW, page
from gmil_core.ui.widgets import in_address, next_step

VIEWS = {"species": "Species by BirdNET", "groups": "Groups of like sounds"}

with page("Explore", "What is here? Find out without any labels.") as species:
    project = species.project
    if project.data_path is None or not (inventory := look(check_files(project))).source.medium.in_sequence:
        st.info("This page is for recordings. With photos, start by pointing out one example on Data.")
        next_step(DATA, "Go to Data")
        st.stop()
    community = community_of(project)
    groups = saved_groups(inventory)
    if community is None and groups.empty:
        named, grouped = st.columns(2, gap="large", border=True)
        with named:
            st.subheader(VIEWS["species"], anchor=False)
            st.markdown("It knows 6,500 species, most of them birds. You then check the best clip of each.")
            ways_to_names(species)
        with grouped:
            st.subheader(VIEWS["groups"], anchor=False)
            st.markdown(
                "For frogs, insects, bats, and commercial work. You look through galleries, and name what you know."
            )
            group_button(species, primary=True)
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center"):
        offered = list(VIEWS)[:: 1 if community else -1]
        view = in_address(
            st.segmented_control, "View", "view", offered, format_func=VIEWS.get, label_visibility="collapsed"
        )
        if view == "groups":
            group_button(species, "Group them again" if len(groups) else "Group like sounds", primary=groups.empty)
            st.page_link(OVERVIEW, label="When you have named some, find the rest of each")
    if view == "groups" and len(groups):
        show_groups(species, inventory, groups)
    elif view == "species" and community:
        show_species(species, community)
    elif view == "species":
        ways_to_names(species)
