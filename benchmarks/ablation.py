"""What does each addition of the default gain? `python -m benchmarks.ablation DATA [BIRDNET.tflite]`.

Each is switched off in turn on a suite that it is meant for. The case and penalty are fixed, to save time.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import FLIPPED
from benchmarks.hard_tasks import hard_tasks
from benchmarks.real_length import marks
from benchmarks.tasks import Task, table_tasks
from gmil_core.bags import Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.settings import TrainSettings

TASKS = {"minutes": 4, "birdnet": 2, "mosquito": 1, "objects": 2}

# The addition, the suite, what is said of its files, and the constants that switch the addition off.
ADDITIONS: list[tuple[str, str, str, dict[str, Any]]] = [
    ("kernel", "tables", "yes or no", {"kernel_gamma": 0.0, "kernel_linear_part": 1.0}),
    ("ranks", "tables", "yes or no", {"embedding_width": 0}),
    ("ranks", "objects", "yes or no", {"embedding_width": 0}),
    ("boost", "tables", "yes or no", {"largest_boost": 1e-6}),
    ("slip", "tables", "flipped", {"slips": (0.0,)}),
    ("boost for ranges", "minutes", "shares", {"largest_range_boost": 0.0}),
    ("recurrence", "minutes", "yes or no", {"recurrence_weight": 0.0}),
    ("strict count of a rare target", "minutes", "yes or no", {"sparse_ratio": 1.0}),
    ("strict count of a rare target", "birdnet", "yes or no", {"sparse_ratio_with_prior": 1.0}),
    ("likeness to what was found", "minutes", "places", {"found_weight": 0.0}),
    ("nearness to what was found", "minutes", "places", {"nearness_reaches": ()}),
    ("neighbours in time", "mosquito", "yes or no", {"reach_per_duration": 0.0}),
    ("neighbours in a photo", "objects", "yes or no", {"picture_smoothing": 0.0}),
    ("neighbours in a photo", "objects", "places", {"picture_smoothing": 0.0}),
    ("subject and setting", "objects", "yes or no", {"subject_weight": 0.0}),
    ("prior", "birdnet", "yes or no", {"prior_weight": 0.0, "rare_prior_weight": 0.0, "prior_teaching": 0.0}),
]


def flipped(task: Task) -> Labels:
    labels = task.presence()
    return replace(labels, presence=labels.presence ^ (np.random.default_rng(0).random(len(task.yes)) < FLIPPED))


SAID: dict[str, Callable[[Task], Labels]] = {"yes or no": Task.presence, "shares": Task.ranges, "flipped": flipped}


def main(data: Path, network: Path | None = None) -> None:
    @cache
    def tasks_of(suite: str) -> list[tuple[Task, Labels]]:
        if suite == "tables":
            return [(task, task.presence()) for task in list(table_tasks(data))[::5]]
        bird = suite == "birdnet"
        found = hard_tasks(data, "minutes", None, suite, network) if bird else hard_tasks(data, suite)
        return [(hard.task, hard.placed) for hard in found[: TASKS[suite]]]

    def mean_f1(suite: str, said: str, **off: Any) -> float:
        scores = []
        for task, placed in tasks_of(suite):
            labels = placed if said == "places" else SAID[said](task)
            settings = TrainSettings(3, task.threshold or 1, l2=DEFAULT_CONSTANTS.penalties[0])
            scores.append(task.f1(marks(task, labels, settings, replace(DEFAULT_CONSTANTS, **off))))
        return float(np.mean(scores))

    with_all = cache(mean_f1)
    for name, suite, said, off in ADDITIONS:
        if network or suite != "birdnet":
            gain = with_all(suite, said) - mean_f1(suite, said, **off)
            print(f"{name}: {gain:+.3f} of {with_all(suite, said):.3f} on {suite}, from {said}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
