"""How many timed calls get a box? `python -m benchmarks.syllables DATA`."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tasks import survey_of
from gmil_core.bags import Array
from gmil_core.media.settings import CutSettings


def covered(times: Array, spans: Array) -> Array:
    return np.asarray(((spans[:, :1] <= times) & (times < spans[:, 1:2])).any(axis=0))


def main(data: Path) -> None:
    layout, events = (
        survey_of(data / "nips4b/audio", CutSettings("syllables")).layout,
        pd.read_csv(data / "nips4b/events.csv"),
    )
    shares, boxed, called = [], [], []
    for file, name in enumerate(layout.names):
        times, calls = (
            np.arange(0, layout.extents[file, 0], 0.001),
            events[events.file == name][["start_s", "end_s"]].to_numpy(),
        )
        boxed.append(covered(times, layout.boxes[layout.rows(file)]))
        called.append(covered(times, calls))
        shares += [boxed[-1][during].mean() if (during := covered(times, call[None])).any() else 0.0 for call in calls]
    print(f"{len(shares)} calls, {len(layout.boxes)} boxes")
    print(
        f"calls that a box overlaps in time: {np.mean(np.array(shares) > 0):.3f}; by half or more: "
        f"{np.mean(np.array(shares) >= 0.5):.3f}"
    )
    print(f"time boxed: {np.concatenate(boxed).mean():.3f}; time within calls: {np.concatenate(called).mean():.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
