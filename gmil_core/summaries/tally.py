"""What the summaries keep of each file, once its segments have gone by."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.pipeline.annotation import Annotation


def tally_of(part: Annotation) -> pd.DataFrame:
    """``confirmed``: a person said that it holds the target, of the whole file or a place, and did not take it back."""
    segments = part.segments
    labels = part.labels

    def count(chosen: Array) -> Array:
        """In each file. It is quick because few are chosen."""
        return np.diff(np.searchsorted(np.flatnonzero(chosen), segments.offsets))

    unrejected = count(part.all_verdicts == 0) < np.maximum(segments.sizes, 1)
    follows_a_mark = np.append(False, part.marked[:-1])
    follows_a_mark[segments.offsets[:-1][segments.sizes > 0]] = False
    scores = (part.logits[segments.rows(file)] for file in range(len(segments.names)))
    columns = {
        "seconds": segments.extents[:, 0] if segments.medium.in_sequence else np.zeros(len(segments.names)),
        "marks": part.marks_per_file,
        "checked": count(part.all_verdicts != UNKNOWN),
        "labelled_yes": labels.without_verdicts().holding,
        "labelled_no": labels.negative,
        # Checks that would settle it if all were noes: touching marks in a recording are heard at once.
        "to_check": count(part.marked & ~(follows_a_mark & segments.medium.in_sequence)),
        # Only copies have the same scores, unless a file's are all alike.
        "content": [hash(own.tobytes()) if len(set(own[:9].tolist())) > 2 else 0 for own in scores],
        "confirmed": (labels.positive & unrejected) | (count(labels.found | (part.all_verdicts == 1)) > 0),
    }
    return pd.DataFrame(columns, pd.Index(segments.names, dtype=object))


def add_rows(tables: list[pd.DataFrame], more: pd.DataFrame) -> None:
    """Tables of like length are joined as they come, because thousands of small ones weigh far more than their rows."""
    tables.append(more)
    while len(tables) > 1 and len(tables[-2]) <= 2 * len(tables[-1]):
        tables[-2:] = [pd.concat(tables[-2:])]
