"""A whole new labeler: with one line in the table, it can be trained, tuned and saved."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gmil_core.model.labelers import Labeler


@dataclass(frozen=True)
class CarelessLabeler(Labeler):
    """A step, from someone who misses the target one time in ten."""

    case: ClassVar[int] = 4
    title: ClassVar[str] = "A fixed count, sometimes missed"
    about: ClassVar[str] = "Usually yes when enough segments hold it."
    threshold: int
    levels: tuple[float, float] = (0.01, 0.9)

    @classmethod
    def rising_at(cls, threshold, table_size=None):
        return cls(threshold)

    @property
    def saturation(self):
        return self.threshold

    def log_likelihood(self, counts, yes):
        phi = np.where(counts >= self.threshold, self.levels[1], self.levels[0])
        return np.log(np.where(yes, phi, 1 - phi))
