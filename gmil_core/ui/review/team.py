"""Several people: who shares the queues, and how well they agree."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.project import Project
from gmil_core.ui.frame import REVIEW
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import stored


def own_share(project: Project) -> tuple[int, int]:
    """Somebody who is not among the reviewers gets all the files."""
    names = [name.casefold() for name in project.settings.reviewers]
    who = reviewer().casefold()
    return (names.index(who), len(names)) if who in names else (0, 1)


def team_menu(project: Project) -> None:
    def name(text: str) -> None:
        names = filter(None, (each.strip() for each in text.replace(";", ",").split(",")))
        project.change(reviewers=tuple({each.casefold(): each for each in names}.values()))

    settings = project.settings
    opinions = project.ledger.opinions
    with st.popover("Several people", icon=":material/group:", key="team"), st.container(width=520):
        stored(
            st.text_input,
            "Share the queues among",
            ", ".join(settings.reviewers),
            name,
            placeholder="Names, with commas",
        )
        label = "Checks that a second person repeats without seeing the first answer (%)"
        save = lambda new: project.change(overlap_percent=new)  # noqa: E731
        stored(st.number_input, label, settings.overlap_percent, save, min_value=0, max_value=100, step=5)
        st.caption(
            "Each person types their name under Reviewer in the sidebar, and is then asked about their own files."
        )
        if len(table := opinions.agreement()):
            formats = {
                "Agreed": st.column_config.NumberColumn(format="percent"),
                "Kappa": st.column_config.NumberColumn(format="%.2f"),
            }
            st.dataframe(table.rename(columns=str.capitalize), hide_index=True, column_config=formats, placeholder="–")
            st.caption("Kappa is 1 when two people always agree, and 0 when they agree no more than by chance.")
    if disputed := len(opinions.disputed):
        st.page_link(REVIEW, label=f"Decide {count_of(disputed, 'disagreement')}", query_params={"order": "disputed"})
