"""Groups of like sounds, a gallery at a time."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.exploring import find_groups
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.species import Species
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.frame import busy, start
from gmil_core.ui.modes.clips import Clip, ClipMode, stretch
from gmil_core.ui.modes.mode import scene_id
from gmil_core.ui.widgets import action


def group_button(species: Species, label: str = "Group like sounds", *, primary: bool = False) -> None:
    begin = action(start, species, "Grouping like sounds", find_groups)
    st.button(label, on_click=begin, type="primary" if primary else "secondary", disabled=busy(species))


def show_groups(species: Species, inventory: Inventory, groups: pd.DataFrame) -> None:
    clips = [
        Clip(
            "",
            "",
            row.file,
            stretch(row.start_s, row.end_s),
            page=f"Group {row.group} of {groups.group.max()}, with {count_of(row.sounds, 'sound')}",
        )
        for row in groups.itertuples()
    ]
    identity = scene_id("groups", species.project, clips)
    names = [each.name for each in Species.all_of(species.project)]
    mode = ClipMode(species, inventory, clips, id=identity, mode="groups", names=names)
    mode.scene["history"] = "groups"
    workbench(mode)
