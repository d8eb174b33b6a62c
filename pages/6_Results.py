"""The survey summed up, in figures for a report."""

from gmil_core.ui.frame import EXPORT, page
from gmil_core.ui.results import require_run
from gmil_core.ui.summaries.sections import show_results
from gmil_core.ui.widgets import next_step

with page("Results", "Where and when each species was found, and how often that is wrong.") as species:
    show_results(species, require_run(species))
    next_step(EXPORT, "Next: export")
