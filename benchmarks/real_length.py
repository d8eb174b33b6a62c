"""Long recordings and objects in photos. `python -m benchmarks.real_length DATA minutes|mosquito|objects [options]`."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.hard_tasks import TARGETS, HardTask, hard_tasks
from benchmarks.tasks import Task, print_table, train
from gmil_core.bags import Array, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS, Constants
from gmil_core.model.settings import TrainSettings


def marks(task: Task, labels: Labels, settings: TrainSettings, constants: Constants = DEFAULT_CONSTANTS) -> Array:
    model = train(task.bags, labels, settings, constants=constants).model
    return model.infer(model.logits(task.bags), labels).posterior >= 0.5


def measure(hard: HardTask, shares: bool) -> dict[str, float]:
    task = hard.task
    marked = marks(task, task.presence(), TrainSettings())
    figures = {
        "F1 copying the label": task.f1(np.repeat(task.yes, task.bags.sizes)),
        "F1 from yes or no": task.f1(marked),
        "marked over true": float((task.hits + task.misses)[marked].sum() / task.hits.sum()),
        "F1 with a stretch or point": task.f1(marks(task, hard.placed, TrainSettings())),
    }
    return figures | ({"F1 from shares": task.f1(marks(task, task.ranges(), TrainSettings()))} if shares else {})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", choices=TARGETS)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--feature-model", type=Path)
    parser.add_argument("--targets", help="other species or classes, separated by commas")
    parser.add_argument("--no-shares", action="store_true")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    chosen = hard_tasks(options.data, options.suite, options.targets, options.features, options.feature_model)
    results = Parallel(options.jobs)(delayed(measure)(hard, not options.no_shares) for hard in chosen)
    print_table({hard.task.name: figures for hard, figures in zip(chosen, results, strict=True)})


if __name__ == "__main__":
    main()
