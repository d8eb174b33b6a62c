"""The survey summed up, in figures for a report."""

from gmil_core.ui.frame import page
from gmil_core.ui.summaries.sections import show_results

with page("Results", "Where and when each species was found, and how often that is wrong.") as species:
    show_results(species)
