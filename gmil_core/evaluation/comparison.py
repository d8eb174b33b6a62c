"""Cross-validating the methods side by side: on the user's labels, or on labels made at each threshold t."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array, Bags, Labels, offsets_of, rows_of, sum_within
from gmil_core.baselines import GIVEN_TRUTH, METHODS, TOLD_THRESHOLD
from gmil_core.baselines.task import Scores, Split, Task
from gmil_core.errors import InputError
from gmil_core.evaluation.folds import deal_groups, linked_groups
from gmil_core.evaluation.metrics import METRIC_COLUMNS, measure
from gmil_core.model.settings import TrainSettings
from gmil_core.progress import Progress, silent

ROW_COLUMNS = ["method", "t", "fold", *METRIC_COLUMNS, "threshold_found", "note"]
FILE_COLUMNS = ["method", "t", "file", "site", "label", "score"]
RANDOM_FOLDS = "Default on random folds"
Map = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterable[Any]]


@dataclass(frozen=True)
class Study:
    """The bags to compare on. ``truth`` has a 1, 0 or UNKNOWN for each instance."""

    names: Array
    bags: Bags
    sites: Array
    twins: Array
    truth: Array | None = None
    labels: Labels | None = None

    def take(self, chosen: Array) -> Study:
        truth = None if self.truth is None else self.truth[rows_of(self.bags.offsets, chosen)]
        _, first, same = np.unique(self.twins[chosen], return_index=True, return_inverse=True)
        labels = self.labels.take(chosen) if self.labels else None
        return Study(self.names[chosen], self.bags.take(chosen), self.sites[chosen], first[same], truth, labels)

    def with_known_truth(self) -> Study:
        """Without the instances whose truth is unknown, and the bags that this empties."""
        if self.truth is None or not (known := self.truth != UNKNOWN).any():
            raise InputError(
                "The threshold experiment needs true segment labels. Give timed annotations, masks or a class column."
            )
        sizes = sum_within(known, self.bags.offsets).astype(int)
        kept = replace(
            self, bags=Bags(self.bags.features[known], offsets_of(sizes)), truth=self.truth[known], labels=None
        )
        return kept.take(np.flatnonzero((sizes > 0) | (self.bags.sizes == 0)))


@dataclass(frozen=True)
class Plan:
    """With ``thresholds``, labels are made from the truth; without, the study's own are used."""

    thresholds: tuple[int, ...] = ()
    methods: tuple[str, ...] = tuple(METHODS)
    folds: int = 5
    settings: TrainSettings = field(default_factory=TrainSettings)


@dataclass(frozen=True)
class Comparison:
    """``rows`` has the figures for each method, t and fold; ``files`` each held-out file's score; ``curves`` each φ."""

    rows: pd.DataFrame
    files: pd.DataFrame
    curves: pd.DataFrame
    experiment: bool
    by_site: bool

    def to_json(self) -> dict[str, Any]:
        tables = {name: value for name, value in vars(self).items() if isinstance(value, pd.DataFrame)}
        return vars(self) | {
            name: json.loads(table.to_json(orient="split", index=False, double_precision=15))
            for name, table in tables.items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Comparison:
        rows, files, curves = (pd.DataFrame(**stored[name]) for name in ("rows", "files", "curves"))
        return cls(_typed(rows), files, curves, stored["experiment"], stored["by_site"])


def _typed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype({**dict.fromkeys(METRIC_COLUMNS, float), "threshold_found": "Int64"})


def score_fold(study: Study, held: Array, t: int, plan: Plan, progress: Progress = silent) -> dict[str, Scores | str]:
    """Each method's scores for the held-out bags, or why it has none. No held-out label gets this far."""
    train = study.take(np.flatnonzero(~held))
    assert train.labels is not None
    if not train.labels.positive.any() or (train.labels.positive.all() and not train.labels.ranged.any()):
        return dict.fromkeys(plan.methods, "The training files of this fold are all of one kind.")
    split = Split(train.bags, train.labels, study.bags.take(np.flatnonzero(held)))
    results = dict[str, Scores | str]()
    for method in plan.methods:
        told = t if method in TOLD_THRESHOLD else None
        truth = train.truth if method in GIVEN_TRUTH else None
        progress("", 0.0)
        try:
            if split.yes.all() and method != "Default":
                raise InputError("Every training file holds the target, and only the default learns from counts alone.")
            results[method] = METHODS[method](Task(split, plan.settings, told, truth, progress))
        except InputError as error:
            results[method] = str(error)
    return results


def _figures(test: Study, scores: Scores) -> dict[str, Any]:
    assert test.labels is not None
    figures: dict[str, Any] = {
        f"file_{name}": value for name, value in measure(test.labels.positive, scores.bags).items()
    }
    notes = ["The held-out files are all of one kind."] * bool(np.isnan(figures["file_auc"]))
    if test.truth is None or scores.instances is None:
        notes.append("No segment truth.")
    else:
        known = test.truth != UNKNOWN
        figures |= {
            f"segment_{name}": value for name, value in measure(test.truth[known], scores.instances[known]).items()
        }
        notes += ["The held-out segments with a known truth are not of both kinds."] * bool(
            np.isnan(figures["segment_auc"])
        )
    found = scores.labeler.half_point(int(test.bags.sizes.max()) + 1) if scores.labeler else None
    return {**figures, "threshold_found": found, "note": " ".join(notes)}


def _prepare(study: Study, plan: Plan) -> tuple[dict[int, Study], Array, Plan]:
    """The study as labelled at each t, how positive each bag is, and the plan without what cannot run."""
    if plan.thresholds:
        study = study.with_known_truth()
        counts = sum_within(study.truth == 1, study.bags.offsets)  # type: ignore[arg-type]
        made = {
            t: replace(study, labels=Labels.from_presence(study.bags.offsets, counts >= t)) for t in plan.thresholds
        }
        return made, counts, replace(plan, settings=TrainSettings(seed=plan.settings.seed))
    if study.labels is None or not study.labels.labelled.any():
        raise InputError("No file has a label to compare on. Label some files, or give true segment labels.")
    chosen = np.flatnonzero(study.labels.labelled)
    methods = tuple(method for method in plan.methods if method != "SISL" or study.truth is not None)
    return (
        {plan.settings.threshold or 1: study.take(chosen)},
        study.labels.positive[chosen] * 1.0,
        replace(plan, methods=methods),
    )


def compare(study: Study, plan: Plan, run_all: Map, progress: Progress = silent) -> Comparison:
    studies, strength, plan = _prepare(study, plan)
    study = next(iter(studies.values()))
    groups = linked_groups(study.twins, list(study.sites))
    by_content = linked_groups(study.twins)
    by_site = 1 < len(np.unique(groups)) < len(np.unique(by_content))
    folds = deal_groups(groups if by_site else by_content, strength, plan.folds, plan.settings.seed)
    if folds.max() < 1:
        raise InputError("A comparison needs at least two different files. Add more.")

    jobs: list[tuple[int, int | None, Array, Plan]] = [
        (t, fold, folds == fold, plan) for t in studies for fold in range(folds.max() + 1)
    ]
    if by_site and not plan.thresholds and "Default" in plan.methods:
        mixed = deal_groups(by_content, strength, plan.folds, plan.settings.seed)
        jobs += [
            (t, None, mixed == fold, replace(plan, methods=("Default",))) for t in studies for fold in np.unique(mixed)
        ]
    done = 0
    rows = []
    files = []
    curves = []

    def report(stage: str, fraction: float) -> None:
        progress(f"Testing on held-out files: {done} of {len(jobs)} folds done", done / len(jobs))

    results = run_all(score_fold, [(studies[t], held, t, each, report) for t, _, held, each in jobs])
    for (t, fold, held, _), scored in zip(jobs, results, strict=True):
        test = studies[t].take(np.flatnonzero(held))  # type: ignore[union-attr]
        nothing_positive = not studies[t].labels.positive.any()
        for method, scores in scored.items():
            key = {"method": method if fold is not None else RANDOM_FOLDS, "t": t, "fold": fold}
            if isinstance(scores, str):
                figures = {"note": f"No file is positive at t = {t}." if nothing_positive else scores}
            else:
                figures = _figures(test, scores)  # type: ignore[union-attr]
                said = test.labels.positive.astype(int)
                files += [
                    (key["method"], t, *each) for each in zip(test.names, test.sites, said, scores.bags, strict=True)
                ]
                if scores.labeler and fold is not None:
                    curves += [
                        (method, t, fold, n, phi) for n, phi in enumerate(scores.labeler.phi(np.arange(2 * t + 7)))
                    ]
            rows += [key | figures] * (fold is not None)
        done += 1
        report("", 0.0)
    table = (
        _typed(pd.DataFrame(rows, columns=ROW_COLUMNS))
        .round(6)
        .sort_values("method", key=lambda names: names.map(plan.methods.index), kind="stable")
    )
    phis = pd.DataFrame(curves, columns=["method", "t", "fold", "n", "phi"])
    return Comparison(
        table.reset_index(drop=True), pd.DataFrame(files, columns=FILE_COLUMNS), phis, bool(plan.thresholds), by_site
    )
