"""Whether the cut-off in use has the precision that it was chosen for."""

from __future__ import annotations

import json

from gmil_core.project.checking.measuring import measurement_of
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.project.species import Species

DEFENDED = "defended cut-off"  # formats 1 and 2 kept the cut-off itself, and the run for which it was measured


def cutoff_is_stale(species: Species) -> bool:
    """Whether its precision was shown only for an earlier model."""
    settings = species.settings
    if settings.cutoff_from_precision and (run := load_run(species)):
        return measurement_of(species, run).for_precision(settings.precision_percent / 100, settings.cutoff) is None
    cutoff, measured_for = json.loads(species.result(DEFENDED) or "[null, null]")
    return bool(cutoff == settings.cutoff and measured_for != species.result_id(RUN))
