"""What do minutes of checking buy? `python -m benchmarks.checking DATA [options]`.

A simulated person answers from the true labels, at 3 s a check.
"""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.express as px
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

from benchmarks.surveys import CHOSEN_ON, HELD_APART, Search, searches
from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.local_labels import Place, settle_places
from gmil_core.labels.text import NO, YES, FileLabel
from gmil_core.model.annotator import Annotator
from gmil_core.pipeline.checking.teaching import choose_checks
from gmil_core.threads import one_thread

PAGES = (25, 25, 50, 100)
MINUTES = np.cumsum([0, *PAGES]) * 3 / 60
WEAK_NEGATIVES = 500
EXAMPLE, LABELS, BASELINE = "gmil, from one call", "gmil, from file labels", "Plain baseline, from one call"
Marks = tuple[Array, Array]  # in the files worked on, and in the new ones


def _first_call(search: Search, rng: np.random.Generator) -> tuple[str, tuple[float, float]]:
    return search.calls[rng.integers(len(search.calls))]


def with_gmil(search: Search, annotator: Annotator, seed: int, *, labelled: bool, wrong: float = 0) -> Iterator[Marks]:
    """Before the first page and after each. A ``wrong`` share of the answers is flipped."""
    rng = np.random.default_rng(seed)
    segments = search.segments
    said = {name: YES if yes else NO for name, yes in zip(segments.names, search.yes, strict=True) if labelled}
    within: dict[tuple[str, Place], FileLabel] = {} if labelled else {_first_call(search, rng): YES}
    for size in (*PAGES, 0):
        verdicts = no_verdicts(segments)
        labels = as_labels(segments, said, verdicts, settle_places(segments, within, verdicts))
        model = annotator.learn(search.bags, labels).model
        posterior = model.infer(model.logits(search.bags), labels).posterior
        yield posterior >= 0.5, model.logits(search.new) >= 0
        times = segments.boxes[:, :2]
        asked = choose_checks(posterior, labels.verdicts == UNKNOWN, ~labels.spoken_of, segments.offsets, times)
        for rows in (check.rows for check in islice(asked, size)):
            place = (segments.names[segments.file_of(rows.start)], (times[rows.start, 0], times[rows.stop - 1, 1]))
            within[place] = YES if search.truth[rows].any() != (rng.random() < wrong) else NO


def with_baseline(search: Search, seed: int) -> Iterator[Marks]:
    """Logistic regression against random weak negatives, which asks the best scores. It gets the same features."""
    rng = np.random.default_rng(seed)
    segments = search.segments
    scaler = StandardScaler().fit(search.bags.features.astype(np.float32))
    known, new = (scaler.transform(bags.features.astype(np.float32)) for bags in (search.bags, search.new))
    verdicts = no_verdicts(segments)
    start = as_labels(segments, {}, verdicts, settle_places(segments, {_first_call(search, rng): YES}, verdicts))
    verdicts[start.found] = 1
    for size in (*PAGES, 0):
        unchecked = np.flatnonzero(verdicts == UNKNOWN)
        rows = np.append(np.flatnonzero(verdicts != UNKNOWN), rng.permutation(unchecked)[:WEAK_NEGATIVES])
        model = LogisticRegression(C=0.01, class_weight="balanced", max_iter=300).fit(known[rows], verdicts[rows] == 1)
        scores = model.decision_function(known)
        yield np.where(verdicts == UNKNOWN, scores >= 0, verdicts == 1), model.decision_function(new) >= 0
        asked = unchecked[np.argsort(-scores[unchecked])[:size]]
        verdicts[asked] = search.truth[asked]


def scored(search: Search, marks: Iterator[Marks], **about: object) -> list[dict[str, object]]:
    return [
        {"set": search.kind, "species": search.species, "minutes": minutes, **about}
        | {
            "F1": f1_score(search.truth, own),
            "new": f1_score(search.new_truth, new) if search.new_truth.any() else None,
        }
        for minutes, (own, new) in zip(MINUTES, marks, strict=True)
    ]


def means(table: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Each set counts alike, however many species it has."""
    return table.groupby([*by, "set"])[["F1", "new"]].mean().groupby(list(by)).mean()


def draw(table: pd.DataFrame, path: Path) -> None:
    """As a page that needs no internet."""
    curves = means(table, "features", "method", "minutes").reset_index()
    words = {"minutes": "Minutes of checking", "F1": "F1 of the marks", "method": ""}
    figure = px.line(curves, "minutes", "F1", color="method", facet_col="features", markers=True, labels=words)
    titles = {"features=builtin": "Built-in features", "features=birdnet": "BirdNET features"}
    figure.for_each_annotation(lambda title: title.update(text=titles[title.text]))
    figure.update_yaxes(range=[0, 1]).update_layout(template="plotly_white", legend={"orientation": "h", "y": -0.2})
    figure.write_html(path)


@one_thread()
def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default=",".join(CHOSEN_ON), help="separated by commas")
    parser.add_argument("--held-apart", action="store_true", help="the species that no default was chosen on")
    parser.add_argument("--birdnet", type=Path, metavar="FILE.tflite", help="also with BirdNET features")
    parser.add_argument("--seeds", type=int, default=2, help="first calls for each species")
    parser.add_argument("--wrong", type=float, default=0.0, help="the share of answers to gmil that are flipped")
    parser.add_argument("--plot", type=Path, metavar="FILE.html")
    options = parser.parse_args()
    offered = HELD_APART if options.held_apart else CHOSEN_ON
    sets = {kind: names for kind, names in offered.items() if kind in options.sets.split(",")}
    rows = []
    for features in ("builtin", "birdnet")[: 2 if options.birdnet else 1]:
        for search in searches(options.data, sets, features, options.birdnet if features == "birdnet" else None):
            annotator = Annotator()
            runs = [(LABELS, with_gmil(search, Annotator(), 0, labelled=True, wrong=options.wrong))]
            for seed in range(options.seeds):
                runs.append((EXAMPLE, with_gmil(search, annotator, seed, labelled=False, wrong=options.wrong)))
                runs.append((BASELINE, with_baseline(search, seed)))
            rows += [row for method, marks in runs for row in scored(search, marks, method=method, features=features)]
    table = pd.DataFrame(rows)
    print(means(table, "features", "method", "minutes").unstack().round(3).to_string())
    last = table[table.minutes == MINUTES[-1]]
    print(last.pivot_table("F1", ["features", "method"], "set").round(2).to_string())
    if options.plot:
        draw(table, options.plot)


if __name__ == "__main__":
    main()
