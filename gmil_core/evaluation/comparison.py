"""Cross-validating the methods side by side: on the user's labels, or on labels made at each threshold t."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gmil_core.bags import Array, Labels
from gmil_core.errors import InputError
from gmil_core.evaluation.metrics import METRIC_COLUMNS
from gmil_core.evaluation.scoring import fold_figures, score_fold
from gmil_core.evaluation.study import LabelledStudy, Plan, Study
from gmil_core.model.fit.folds import deal_groups, linked_groups
from gmil_core.model.settings import TrainSettings
from gmil_core.progress import Progress, silent

ROW_COLUMNS = ["method", "t", "fold", *METRIC_COLUMNS, "threshold_found", "note"]
FILE_COLUMNS = ["method", "t", "file", "site", "label", "score"]
RANDOM_FOLDS = "Default on random folds"
Map = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterable[Any]]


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
        rows = _typed(pd.DataFrame(**stored["rows"]))
        files = pd.DataFrame(**stored["files"])
        curves = pd.DataFrame(**stored["curves"])
        return cls(rows, files, curves, stored["experiment"], stored["by_site"])


def _typed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype({**dict.fromkeys(METRIC_COLUMNS, float), "threshold_found": "Int64"})


def _prepare(study: Study, plan: Plan) -> tuple[dict[int, LabelledStudy], Array, Plan]:
    """The study as labelled at each t, how positive each bag is, and the plan without what cannot run."""
    if plan.thresholds:
        study, counts = study.with_known_truth()
        made = {t: study.labelled_as(Labels.from_presence(study.bags.offsets, counts >= t)) for t in plan.thresholds}
        return made, counts, replace(plan, settings=TrainSettings(seed=plan.settings.seed))
    labelled = study.with_own_labels()
    methods = tuple(method for method in plan.methods if method != "SISL" or study.truth is not None)
    return {plan.settings.threshold or 1: labelled}, labelled.labels.positive * 1.0, replace(plan, methods=methods)


def compare(study: Study, plan: Plan, run_all: Map, progress: Progress = silent) -> Comparison:
    studies, strength, plan = _prepare(study, plan)
    study = next(iter(studies.values()))
    groups = linked_groups(study.originals, list(study.sites))
    by_content = linked_groups(study.originals)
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
        test = studies[t].take(np.flatnonzero(held))
        nothing_positive = not studies[t].labels.positive.any()
        for method, scores in scored.items():
            key = {"method": method if fold is not None else RANDOM_FOLDS, "t": t, "fold": fold}
            if isinstance(scores, str):
                figures = {"note": f"No file is positive at t = {t}." if nothing_positive else scores}
            else:
                figures = fold_figures(test, scores)
                said = test.labels.positive.astype(int)
                files += [
                    (key["method"], t, *each) for each in zip(test.names, test.sites, said, scores.bags, strict=True)
                ]
                if scores.labeler and fold is not None:
                    curves += [
                        (method, t, fold, n, phi) for n, phi in enumerate(scores.labeler.phi(np.arange(2 * t + 7)))
                    ]
            if fold is not None:
                rows.append(key | figures)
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
