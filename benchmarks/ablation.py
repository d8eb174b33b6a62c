"""What does each part of the default gain? `python -m benchmarks.ablation DATA checks|labels [BIRDNET.tflite]`.

Each is switched off in turn, on species and classes that it was not chosen on. A gain is the mean over tasks and
seeds, with its standard error over tasks.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.checking import scored, with_gmil
from benchmarks.hard_tasks import hard_tasks
from benchmarks.real_length import marks
from benchmarks.surveys import HELD_APART, searches
from gmil_core.model.annotator import Annotator
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.settings import TrainSettings

SEEDS = 2
WHOLE = "nothing"
OF_CHECKS: dict[str, dict[str, float]] = {
    WHOLE: {},
    "whitening": {"whitening": 1e6},
    "context": {"context_weight": 0.0},
    "rise for new files": {"new_file_rise": 0.0},
}
TARGETS = {"minutes": ",".join(HELD_APART["minutes"]), "objects": "car,dog,chair,face"}
# The part, the suite that it is meant for, what is said of the files, and the constants that switch it off.
OF_LABELS: list[tuple[str, str, str, dict[str, float]]] = [
    ("recurrence", "minutes", "yes or no", {"recurrence_weight": 0.0}),
    ("strict count of a rare target", "minutes", "yes or no", {"rare_ratio": 1.0}),
    ("boost for ranges", "minutes", "shares", {"largest_range_boost": 0.0}),
    ("nearness to a yes", "minutes", "places", {"near_boost": 0.0}),
    ("subject and setting", "objects", "yes or no", {"subject_weight": 0.0}),
    ("BirdNET's own score", "birdnet", "yes or no", {"prior_weight": 0.0, "rare_prior_weight": 0.0}),
]


def of_checks(data: Path) -> None:
    """From one call and 200 checks."""
    rows = []
    for search in searches(data, HELD_APART):
        for part, off in OF_CHECKS.items():
            annotator = Annotator()
            annotator.constants = replace(DEFAULT_CONSTANTS, **off)  # type: ignore[arg-type]
            for seed in range(SEEDS):
                rows += scored(search, with_gmil(search, annotator, seed, labelled=False), part=part)[-1:]
    scores = pd.DataFrame(rows).pivot_table(["F1", "new"], ["set", "species"], "part")
    for where in ("F1", "new"):
        gains = scores[where].rsub(scores[where][WHOLE], axis=0).drop(columns=WHOLE)
        print(where, gains.agg(["mean", "sem"]).round(3), gains.groupby("set").mean().round(3), sep="\n")


def of_labels(data: Path, network: Path | None) -> None:
    """The case and the threshold are fixed, to save time."""

    @cache
    def tasks_of(suite: str) -> list:
        kind = "minutes" if suite == "birdnet" else suite
        return hard_tasks(
            data, kind, TARGETS[kind], *(("birdnet", network) if suite == "birdnet" else ("builtin", None))
        )

    @cache
    def scores(suite: str, said: str, *off: tuple[str, float]) -> pd.Series:
        def each() -> Iterator[float]:
            constants = replace(DEFAULT_CONSTANTS, **dict(off))  # type: ignore[arg-type]
            for hard in tasks_of(suite):
                task = hard.task
                labels = {"yes or no": task.presence(), "shares": task.ranges(), "places": hard.placed}[said]
                yield sum(
                    task.f1(marks(task, labels, TrainSettings(3, 1, seed=seed), constants)) for seed in range(SEEDS)
                )

        return pd.Series(list(each())) / SEEDS

    for part, suite, said, off in OF_LABELS:
        if network or suite != "birdnet":
            gains = scores(suite, said) - scores(suite, said, *off.items())
            print(f"{part}: {gains.mean():+.3f} ± {gains.sem():.3f} on {suite}, from {said}", flush=True)


if __name__ == "__main__":
    if sys.argv[2] == "checks":
        of_checks(Path(sys.argv[1]))
    else:
        of_labels(Path(sys.argv[1]), Path(sys.argv[3]) if sys.argv[3:] else None)
