"""What the Data page finds before training: files that cannot be used, and the sites and dates."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.media.sources.source import Source
from gmil_core.metadata.summary import site_table, sites_and_times_in_words, time_warnings
from gmil_core.pipeline.reading.first_look import first_look, spread
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.data.metadata import metadata_list
from gmil_core.ui.widgets import md

FILES_AT_ONCE = 1000


def _key(project: Project) -> str:
    return f"look at all/{project.key}"


def _names_to_look_at(project: Project, source: Source) -> Sequence[str]:
    """Opening every file of a season takes a while, so that waits to be asked for."""
    return (
        source.names if st.session_state.get(_key(project)) or not source.paths else spread(source.names, FILES_AT_ONCE)
    )


def usable_names(project: Project, source: Source) -> list[str]:
    """Without those that are known to be skipped."""
    skipped = set(first_look(source, _names_to_look_at(project, source)).skipped)
    return [name for name in source.names if name not in skipped]


def file_findings(project: Project, source: Source) -> None:
    names = _names_to_look_at(project, source)
    report = first_look(source, names)
    if report.reasons:
        skipped = len(report.skipped)
        counts = {"will be skipped": skipped, "will be used with a warning": len(report.reasons) - skipped}
        summary = "; ".join(f"{count_of(count, 'file')} {fate}" for fate, count in counts.items() if count)
        st.warning(f"{summary}.", icon=":material/warning:")
        problems = report.table().query("status != 'ok'").sort_values("status", kind="stable")
        st.dataframe(problems.rename(columns=str.capitalize), hide_index=True)
    if source.ignored_in_words:
        st.caption(md(source.ignored_in_words))
    if len(source.paths) > FILES_AT_ONCE:
        hint = f"Otherwise this page looks at up to {FILES_AT_ONCE:,}, evenly spread. Training reads them all."
        st.toggle(f"Look at all {len(source.names):,} files' headers, sites and dates", key=_key(project), help=hint)


def site_and_time_findings(species: Species, inventory: Inventory) -> None:
    source = inventory.source
    names = _names_to_look_at(species.project, source)
    sites_and_times = sites_and_times_of(species, source, inventory.index.contents)
    st.markdown("**Sites and dates**" + (f", in {len(names):,} of the files" if len(names) < len(source.names) else ""))
    left, right = st.columns(2, gap="large")
    with left:
        metadata_list(species.project, sites_and_times)
    with right:
        st.markdown("  \n".join(map(md, sites_and_times_in_words(sites_and_times, names))))
        if warnings := time_warnings(sites_and_times, names):
            st.warning(f"Check the date of {count_of(len(warnings), 'file')}.", icon=":material/warning:")
            st.dataframe(pd.DataFrame(warnings.items(), columns=["File", "Reason"]), hide_index=True)
        with st.expander("Each site"):
            st.dataframe(site_table(sites_and_times, names), hide_index=True)
