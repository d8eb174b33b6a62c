"""The checks that would teach the model most."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN
from gmil_core.pipeline.annotation import Annotation


@dataclass(frozen=True)
class Check:
    """``rows`` lie within one file: one segment, or consecutive windows of 3 s at most.

    A higher ``priority`` goes first. It can be compared between annotations of different files.
    """

    rows: slice
    priority: float


def next_checks(annotation: Annotation, count: int) -> list[Check]:
    """The unchecked segments nearest to even odds, best first."""
    rows = np.flatnonzero((annotation.labels.verdicts == UNKNOWN) & (annotation.all_verdicts == UNKNOWN))
    priorities = -np.abs(annotation.posterior[rows] - 0.5)
    best = np.argsort(-priorities, kind="stable")[:count]
    return [Check(slice(int(rows[at]), int(rows[at]) + 1), float(priorities[at])) for at in best]
