"""Every method behind one interface: a ``Task`` in, ``Scores`` for its held-out bags out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from gmil_core.baselines import cce, mimlnc, ours, regressions
from gmil_core.baselines.task import Scores, Task
from gmil_core.model.labeler_table import LABELERS

METHODS: dict[str, Callable[[Task], Scores]] = {
    "Default": ours.default,
    **{f"SORLR{case}": partial(ours.sorlr, case) for case in sorted(LABELERS)},
    "ORLR": ours.orlr,
    "MIMLNC": mimlnc.mimlnc,
    "CCE1": partial(cce.cce, counting=False),
    "CCE2": partial(cce.cce, counting=True),
    "CopyLabel": regressions.copy_label,
    "SISL": regressions.sisl,
    "Dummy": regressions.dummy,
}
GIVEN_TRUTH = ("SISL", "Dummy")
TOLD_THRESHOLD = ("SISL", "CopyLabel")
