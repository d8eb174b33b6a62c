"""In which order candidates are worth checking. Tables come most confident first."""

from __future__ import annotations

import numpy as np
import pandas as pd

CLIPS_FOR_A_SPECIES = 3  # a name whose best clips are all wrong is taken not to be there
CLIPS_FOR_A_SITE = 10
# A weaker candidate is asked about only if it is among a site's best three.
WEAK_BELOW = 0.1
ALIKE = 0.5  # where one clip of a name is wrong, the next is so much less likely to be right


def in_rounds(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each group's best, then each one's second best, and so on. A file gives a second clip only after the others."""
    spread = table.iloc[table.groupby([*keys, "file"]).cumcount().argsort(kind="stable")]
    return spread.assign(round=spread.groupby(keys).cumcount()).sort_values("round", kind="stable")


def by_worth(table: pd.DataFrame) -> pd.DataFrame:
    """For a table that cannot move on at a yes: by the chance that a clip is the first right one of its species."""
    ranked = in_rounds(table, ["common"])
    chance = ranked.confidence.clip(0, 0.999)
    unconfirmed = np.log1p(-chance).groupby(ranked.common).cumsum() - np.log1p(-chance)
    worth = np.log(chance + 1e-9) + unconfirmed + ranked["round"] * np.log(ALIKE)
    return ranked.iloc[(-worth).argsort(kind="stable")]
