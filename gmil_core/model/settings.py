"""What the user may choose about training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.errors import InputError
from gmil_core.model.labeler_table import LABELERS

DEFAULT_CUTOFF = 0.5


@dataclass(frozen=True)
class TrainSettings:
    """``None`` leaves a choice to the program."""

    case: int | None = None
    threshold: int | None = None
    table_size: int | None = None  # Case 1's m
    l2: float | None = None
    solver: str = "fast"
    max_iter: int = 500
    tol: float = 1e-8
    seed: int = 0
    preset: str = "default"  # or "paper": the published model, with no additions

    def __post_init__(self) -> None:
        if self.case not in (None, *LABELERS):
            *others, last = map(str, sorted(LABELERS))
            raise InputError(f"There is no labeler case {self.case!r}. Choose {', '.join(others)} or {last}.")
        if self.solver not in ("fast", "em"):
            raise InputError(f"There is no solver {self.solver!r}. Choose 'fast' or 'em'.")
        for name in ("threshold", "table_size", "max_iter"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= 1):
                raise InputError(f"The {name.replace('_', ' ')} is {value!r}. Give a whole number from 1 up.")
        if self.l2 is not None and not 0 <= self.l2 < np.inf:
            raise InputError(f"The penalty is {self.l2!r}. Give a number from 0 up.")
