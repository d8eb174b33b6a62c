"""Where the project stands."""

from gmil_core.ui.frame import page
from gmil_core.ui.overview import show_overview

with page("Overview", "Where each species stands, and what is worth doing next.") as species:
    show_overview(species)
