"""Simulate a table of frog calls: `python -m sample_data.make_frogs [FOLDER]`.

The species and ponds are invented. Each row is a call, with the measurements that a detector would give, and each bag
a visit to a pond. SitesAndTimes hold anything from no reed frog to many, and the surveyor writes yes only for a chorus.
So, unlike in the bird sample, a different threshold gives different labels.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd

SEED = 2026
TARGET = "reed frog"
CHORUS = 4  # calls
PONDS = ("ditch", "lake", "mire", "quarry", "sluice")
VISITS_PER_POND = 48
MOST_OF_THE_TARGET = 9
MEASURES = ("peak_hz", "bandwidth_hz", "duration_ms", "pulses_per_s", "rise_ms")
TYPICAL = {
    TARGET: (2400, 900, 210, 62, 45),
    "sedge frog": (2050, 640, 290, 45, 66),
    "bell toad": (1650, 480, 240, 34, 50),
    "marsh cricket": (2700, 560, 330, 48, 85),
}
SPREAD = 0.13  # of a measurement's logarithm, between calls
POND_SPREAD = 0.02  # and between ponds


def simulate(seed: int = SEED) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    others = [name for name in TYPICAL if name != TARGET]
    rows = []
    for pond in PONDS:
        accent = rng.normal(0, POND_SPREAD, len(MEASURES))
        for visit in range(1, VISITS_PER_POND + 1):
            own = max(0, int(rng.integers(-1, MOST_OF_THE_TARGET + 1)))
            callers = [TARGET] * own + list(rng.choice(others, rng.integers(12, 21) - own))
            for caller in rng.permutation(callers):
                measured = np.array(TYPICAL[caller]) * np.exp(accent + rng.normal(0, SPREAD, len(MEASURES)))
                rows.append((f"simulated_{pond}_{visit:02d}", pond, str(caller), *measured.round().astype(int)))
    return pd.DataFrame(rows, columns=["bag", "site", "class", *MEASURES])


def make_frogs(folder: Path, seed: int = SEED) -> None:
    """Write calls.csv, whose ``class`` is the truth, and labels.csv."""
    calls = simulate(seed)
    chorus = (calls["class"] == TARGET).groupby(calls.bag.rename("file")).sum() >= CHORUS
    folder.mkdir(parents=True, exist_ok=True)
    calls.to_csv(folder / "calls.csv", index=False, lineterminator="\n")
    chorus.map({True: "yes", False: "no"}).rename("label").to_csv(folder / "labels.csv", lineterminator="\n")


if __name__ == "__main__":
    make_frogs(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "frogs")
