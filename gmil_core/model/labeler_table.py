"""The one list of labelers. It names them without importing them, so that `gmil --help` stays quick."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gmil_core.model.labelers import Labeler

# Simplest first: tuning tries them all, and keeps the first unless another is clearly better.
LABELERS: dict[int, str] = {
    3: "gmil_core.model.labelers.threshold:ThresholdLabeler",
    2: "gmil_core.model.labelers.logistic:LogisticLabeler",
    1: "gmil_core.model.labelers.table:TableLabeler",
}


def labeler_class(case: int) -> type[Labeler]:
    return resolve_name(LABELERS[case])
