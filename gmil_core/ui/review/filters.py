"""Narrowing a queue to some sites, days and scores, and to this reviewer's share."""

from __future__ import annotations

from contextlib import suppress
from datetime import date

import streamlit as st

from gmil_core.pipeline.checking.queues import QueueFilter
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.project.project import Project
from gmil_core.ui.review.team import own_share
from gmil_core.ui.widgets import in_address, stored


def _day_control(days: list[date]) -> tuple[date | None, date | None]:
    options = [day.isoformat() for day in days]
    left, right = st.columns(2)
    first = in_address(left.selectbox, "From day", "from", options)
    last = in_address(right.selectbox, "To day", "to", options[::-1])
    if (first, last) == (options[0], options[-1]):
        return None, None
    return date.fromisoformat(first), date.fromisoformat(last)


def _score_control(label: str) -> tuple[float, float]:
    scores = (0.0, 1.0)
    with suppress(ValueError):
        lowest, highest = map(float, st.query_params.get_all("score"))
        scores = (lowest, highest) if 0 <= lowest <= highest <= 1 else scores
    limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.01}
    stored(st.slider, label, scores, lambda new: st.query_params.update(score=new), **limits)
    return scores


def _season_control(seasons: tuple[str, ...]) -> str | None:
    """A folder's name has no slash."""
    names = {"/all": "All"} | {season or "/first": season or "The first files" for season in seasons}
    chosen = in_address(st.selectbox, "Folder or season", "season", list(names), format_func=names.get)
    return {"/all": None, "/first": ""}.get(chosen, chosen)


def filter_controls(project: Project, files: SiteDays, score: str | None = "Score") -> QueueFilter:
    sites = sorted(set(files.sites) - {""})
    days = sorted({day for day in files.days if day})
    seasons = tuple(project.settings.locations)
    if not (score or sites or len(days) > 1 or len(seasons) > 1):
        return QueueFilter(share=own_share(project))
    chosen = [site for site in st.query_params.get_all("site") if site in sites]
    with st.popover("Filter", icon=":material/filter_list:", key="filter"), st.container(width=340):
        season = _season_control(seasons) if len(seasons) > 1 else None
        if sites:
            offered = {"options": sites, "placeholder": "All"}
            stored(st.multiselect, "Sites", chosen, lambda new: st.query_params.update(site=new), **offered)
        first, last = _day_control(days) if len(days) > 1 else (None, None)
        lowest, highest = _score_control(score) if score else (0.0, 1.0)
    in_force = [
        *([] if season is None else [season or "the first files"]),
        *chosen,
        *([f"{first} to {last}"] if first else []),
        *([f"score {lowest:g} to {highest:g}"] if (lowest, highest) != (0, 1) else []),
    ]
    st.text(", ".join(in_force))
    return QueueFilter(
        tuple(chosen), first, last, lowest, highest, season, () if season is None else seasons, own_share(project)
    )
