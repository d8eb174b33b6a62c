"""How good are the labels? `python -m benchmarks.accuracy DATA tables|audio|photos [options]`.

F1 is within the labelled files. Figures marked "new" are on held-out files, which are every third one.
"""

from __future__ import annotations

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score

from benchmarks import tasks
from benchmarks.peers import fit_milwrap, regression
from benchmarks.tasks import Task, train
from gmil_core.bags import Array, Labels
from gmil_core.model.fit.likelihood import DOUBTED_ABOVE
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import TrainedModel

VERDICTS = 50
FLIPPED = 0.1


def trained(task: Task, labels: Labels, preset: str = "default") -> tuple[TrainedModel, float, Array]:
    """The model, its F1 within the files, and which labels it doubts."""
    threshold = None if labels.ranged.any() else task.threshold
    training = train(task.bags, labels, TrainSettings(threshold=threshold, preset=preset))
    posterior = training.model.infer(training.model.logits(task.bags), labels).posterior
    return training.model, task.f1(posterior >= 0.5), training.doubts > DOUBTED_ABOVE


def average_precision(task: Task, scores: Array) -> float:
    both = np.repeat([1, 0], len(scores))
    return float(
        average_precision_score(
            both, np.tile(scores, 2), sample_weight=np.concatenate([task.hits, task.misses]) + 1e-12
        )
    )


def robustness(task: Task) -> dict[str, float]:
    """With verdicts on some segments of yes-files, and with some file labels flipped."""
    rng = np.random.default_rng(0)
    labels = task.presence()
    checked = rng.choice(np.flatnonzero(np.repeat(task.yes, labels.sizes)), VERDICTS, replace=False)
    verdicts = labels.verdicts.copy()
    verdicts[checked] = task.truth[checked]
    flipped = rng.random(len(task.yes)) < FLIPPED
    noisy = replace(labels, presence=labels.presence ^ flipped)
    _, f1, doubted = trained(task, noisy)
    return {
        "F1 default, 50 verdicts": trained(task, replace(labels, verdicts=verdicts))[1],
        "F1 default, 10% flipped": f1,
        "F1 published, 10% flipped": trained(task, noisy, "paper")[1],
        "F1 copying, 10% flipped": task.f1(np.repeat(noisy.positive, labels.sizes)),
        "flipped labels that are doubted": float(doubted[flipped].mean()),
        "doubted labels that were flipped": float(flipped[doubted].mean()) if doubted.any() else np.nan,
    }


def measure(task: Task, suite: str, peers: bool) -> dict[str, float]:
    known, new = task.split()
    within = task if suite == "tables" else known
    features = new.bags.features.astype(float)
    model, f1, _ = trained(within, within.presence())
    model = trained(known, known.presence())[0] if suite == "tables" else model
    figures = {"F1 default": f1, "F1 copying the label": within.f1(np.repeat(within.yes, within.bags.sizes))}
    figures |= {
        "new AP default": average_precision(new, model.logits(new.bags)),
        "new F1 default": new.f1(model.logits(new.bags) >= 0),
    }
    if task.threshold in (None, 1):
        model, figures["F1 default, counts or shares"], _ = trained(within, within.ranges())
        if suite != "tables":
            figures["new AP default, shares"] = average_precision(new, model.logits(new.bags))
    if peers:
        published, figures["F1 published"], _ = trained(within, within.presence(), "paper")
        milwrap, marks = fit_milwrap(within)
        figures["F1 milwrap"] = within.f1(marks)
        if suite == "tables":
            published = trained(known, known.presence(), "paper")[0]
            milwrap = fit_milwrap(known)[0]
            figures |= robustness(task)
        figures["new AP published"] = average_precision(new, published.logits(new.bags))
        figures["new AP milwrap"] = average_precision(new, milwrap.decision_function(features))
        for name, targets in (("CopyLabel", np.repeat(known.yes, known.bags.sizes)), ("full supervision", known.truth)):
            scores = regression().fit(known.bags.features.astype(float), targets).decision_function(features)
            figures[f"new AP {name}"] = average_precision(new, scores)
    return figures


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", choices=["tables", "audio", "photos"])
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--feature-model", type=Path)
    parser.add_argument("--targets", help="other species or classes, separated by commas")
    parser.add_argument("--no-peers", action="store_true", help="the default alone")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if options.suite == "tables":
        chosen = list(tasks.table_tasks(options.data))
    else:
        make, usual = (
            (tasks.audio_tasks, tasks.SPECIES) if options.suite == "audio" else (tasks.photo_tasks, "tree,grass,sky")
        )
        chosen = list(
            make(options.data, (options.targets or usual).split(","), options.features, options.feature_model)
        )
    results = Parallel(options.jobs)(delayed(measure)(task, options.suite, not options.no_peers) for task in chosen)
    tasks.print_table({task.name: figures for task, figures in zip(chosen, results, strict=True)})


if __name__ == "__main__":
    main()
