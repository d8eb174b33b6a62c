"""The Data page's second view: labelling files on the workbench."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.pipeline.checking.labelling_order import chances_by_file, offering_order
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.runs import load_run
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.data.findings import usable_names
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.modes.listening import ListenMode, settings_before_cutting
from gmil_core.ui.widgets import in_address, kept

LISTENING = "listen"


def _offered(species: Species, inventory: Inventory, names: list[str]) -> list[str]:
    """The files that will teach most, then those that have a label."""
    said = current_labelling(species, inventory)
    chances = chances_by_file(run.annotation(species)) if (run := load_run(species)) else None
    sites_and_times = partial(sites_and_times_of, species, inventory.source, inventory.index.contents)
    files = kept("sites and days", (species, names), lambda: SiteDays.of(sites_and_times(), names))
    offered = offering_order(files, said, chances)
    return list(dict.fromkeys([*offered, *names]))


def listening_view(species: Species) -> bool:
    """Offers the view, if the project has files to hear or see. Returns whether it was chosen, and so drawn."""
    view = None
    with suppress(InputError, OSError):  # the first step says what is wrong
        view = VIEWS[look(check_files(species.project)).source.medium]
    # Always one element, so that the steps below keep their places when the first files arrive.
    with st.container():
        if view is None or not view.has_pictures:
            return False
        views = {"steps": "Files, labels and segments", LISTENING: view.labelling_title}
        looks = {"format_func": views.get, "label_visibility": "collapsed"}
        if in_address(st.segmented_control, "View", "view", list(views), **looks) != LISTENING:
            return False
    inventory = look(species.project)
    names = usable_names(species.project, inventory.source)
    offered = partial(_offered, species, inventory, names)
    first = [name for name in st.query_params.get_all("file") if name in names]
    ordered = kept("offered files", (species, names), lambda: list(dict.fromkeys([*first, *offered()])))
    workbench(ListenMode(species, inventory, settings_before_cutting(inventory), ordered, offered))
    return True
