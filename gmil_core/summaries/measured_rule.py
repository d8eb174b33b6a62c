"""How many marks make a file a detection that is right 95% of the time."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.pipeline.held_out import MOST_MARKS, HeldOut
from gmil_core.pipeline.measuring.validation import RIGHT_ENOUGH
from gmil_core.pipeline.model_file import SavedModel


def times_as_long(seconds: Array, held_out: HeldOut | None) -> Array:
    """False marks add up with a file's length, so a longer file than the measured ones needs more of them."""
    usual = float(np.median(held_out.seconds)) if held_out else 0
    return np.maximum(1, np.round(seconds / usual)) if usual else np.ones(len(seconds))


def measured_marks(saved: SavedModel, files: pd.DataFrame) -> int | None:
    """The fewest that will do, if any. ``files`` is the tally of those that nobody has spoken for.

    Held-out files labelled no give the rate of false alarms. The survey says how many files that rate applies to,
    so a rule that serves where the species is common may fail where it is rare.
    """
    held_out = saved.held_out
    if not held_out or held_out.present.all() or saved.model.summary.judgement.answer != "yes":
        return None
    tested = held_out.marks(saved.cutoff) / times_as_long(held_out.seconds, held_out)
    in_no_files = tested[~held_out.present]
    # With no file left to judge, the held-out ones stand for the survey.
    marks = files.marks.to_numpy() / times_as_long(files.seconds.to_numpy(), held_out) if len(files) else tested
    for needed in range(saved.model.threshold, MOST_MARKS + 1):
        rate = ((in_no_files >= needed).sum() + 0.5) / (len(in_no_files) + 1)  # Jeffreys', which is never 0
        flagged = (marks >= needed).sum()
        false_alarms = max(len(marks) - flagged, 1) * rate / (1 - rate)
        if false_alarms <= (1 - RIGHT_ENOUGH) * flagged:
            return needed
    return None
