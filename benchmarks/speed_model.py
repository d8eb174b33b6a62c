"""The model's speed beside its peers, in one run: `python -m benchmarks.speed_model DATA`."""

from __future__ import annotations

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks import tasks
from benchmarks.accuracy import trained
from benchmarks.peers import fit_milwrap
from benchmarks.tasks import train
from gmil_core import SORLR
from gmil_core.bags import Array, Bags, Labels, Layout, offsets_of, positions_within
from gmil_core.model.constants import Constants
from gmil_core.model.fit.likelihood import Tolerance, count_likelihood
from gmil_core.model.inference.counts import infer
from gmil_core.model.labelers import Labeler
from gmil_core.model.labelers.logistic import LogisticLabeler
from gmil_core.model.labelers.table import TableLabeler
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.settings import TrainSettings


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def published_recursion(p: Array, likelihood: Array) -> Array:
    """Forward-backward over all n + 1 counts, as the method states it."""
    alphas = [np.ones(1)]
    beta = likelihood
    q = np.empty(len(p))
    for chance in p:
        alphas.append(np.append(alphas[-1] * (1 - chance), 0) + np.append(0, alphas[-1] * chance))
    evidence = alphas[-1] @ likelihood
    for i in range(len(p) - 1, -1, -1):
        q[i] = p[i] * (alphas[i] @ beta[1:]) / evidence
        beta = p[i] * beta[1:] + (1 - p[i]) * beta[:-1]
    return q


def e_step(logits: Array, labels: Labels, labeler: Labeler) -> Array:
    return infer(
        logits, labels.offsets, count_likelihood(labels, labeler, Tolerance(rough=True), Constants()), labels.verdicts
    ).posterior


def random_bags(bags: int, size: int) -> tuple[Array, Labels]:
    logits = np.random.default_rng(0).normal(np.log(1.5 / size), 1.5, bags * size)
    return logits, Labels.from_presence(offsets_of([size] * bags), np.arange(bags) % 2)


def e_steps() -> None:
    (logits, labels) = random_bags(2000, 120)
    step = ThresholdLabeler(3)

    def bag_by_bag() -> Array:
        bags = zip(expit(logits).reshape(2000, 120), labels.presence, strict=True)
        return np.concatenate([published_recursion(p, 1.0 * ((np.arange(121) >= 3) == yes)) for p, yes in bags])

    np.testing.assert_allclose(e_step(logits, labels, step), bag_by_bag(), atol=1e-9)
    ours = seconds(lambda: e_step(logits, labels, step), 30)
    theirs = seconds(bag_by_bag)
    print(f"E-step: {1000 * ours:.1f} ms, NumPy {theirs:.2f} s: {theirs / ours:.0f} times faster")
    for labeler in (TableLabeler.rising_at(3, 10), LogisticLabeler.rising_at(3), step):
        small, large = (
            seconds(partial(e_step, *random_bags(720_000 // size, size), labeler), 10) for size in (720, 7200)
        )
        print(f"  Case {labeler.case}: a bag 10 times as long takes {10 * large / small:.1f} times as long")
    logits, hour = random_bags(1, 7200)
    share = Labels(hour.offsets, np.array([-1]), np.array([1800]), np.array([3600]), hour.verdicts)
    print(f"  25-50% of 7,200: {1000 * seconds(lambda: e_step(logits + 7, share, step)):.0f} ms")


def million() -> None:
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1_000_000, 64))
    truth = rng.random(len(features)) < expit(features @ rng.normal(0, 0.4, 64) - 7)
    bags = np.split(features, 10_000)
    y = truth.reshape(10_000, -1).sum(axis=1) >= 3
    ours = seconds(lambda: SORLR(case=3, threshold=3).fit(bags, y))
    theirs = seconds(lambda: LogisticRegression().fit(features, truth))
    tracemalloc.start()
    model = SORLR(case=3, threshold=3).fit(bags, y)
    print(f"1 million x 64: {ours:.2f} s, scikit-learn {theirs:.2f} s: {ours / theirs:.2f} times its time")
    print(
        f"  {len(model.history_) - 1} iterations; peak "
        f"{tracemalloc.get_traced_memory()[1] / features.nbytes:.1f} times the data"
    )
    tracemalloc.stop()


def hja(data: Path) -> None:
    task = next(task for task in tasks.table_tasks(data) if task.threshold == 3)
    bags = task.bags.split(task.bags.features)
    theirs = seconds(lambda: fit_milwrap(task))
    ours = seconds(lambda: SORLR(3, 3).fit(bags, task.yes), 5)
    default = seconds(lambda: trained(task, task.presence()), 2)
    print(f"{task.name}: milwrap {theirs:.2f} s, F1 {task.f1(fit_milwrap(task)[1]):.3f}")
    print(
        f"  SORLR {ours:.3f} s: {theirs / ours:.1f} times faster, F1 {trained(task, task.presence(), 'paper')[1]:.3f}"
    )
    print(f"  default {default:.2f} s: {theirs / default:.2f} times faster, F1 {trained(task, task.presence())[1]:.3f}")


def fit_by_length() -> None:
    """The default on 24 files, with its settings given."""
    rng = np.random.default_rng(0)

    def fit(size: int) -> float:
        offsets = offsets_of(np.full(24, size))
        yes = np.arange(24) % 2
        calls = (rng.random(24 * size) < 0.05) * np.repeat(yes, size)
        bags = Bags(
            rng.normal(size=(24 * size, 32)) + calls[:, None], offsets, Layout(1.0 * positions_within(offsets)[:, None])
        )
        return seconds(lambda: train(bags, Labels.from_presence(offsets, yes), TrainSettings(3, 1, l2=0.05)), 1)

    fit(12)  # loads the libraries
    short, long = fit(720), fit(7200)
    print(f"default on files of 7,200 segments: {long:.1f} s, {long / short:.1f} times that on files of 720")


if __name__ == "__main__":
    e_steps()
    million()
    fit_by_length()
    hja(Path(sys.argv[1]))
