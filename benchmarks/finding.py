"""Starting from one call: `python -m benchmarks.finding DATA [SPECIES]`.

First, how many of the first ten other files hold the call's species. Then a simulated user, who answers from the
true labels, spends 50 and 200 acts on the gallery, or on labelling random files, and trains. That is done for so many
``SPECIES`` (default 8) of those not used for tuning, and scored on held-out files.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import tasks
from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.errors import InputError
from gmil_core.media.audio.truth import timed_truth
from gmil_core.media.cut_settings import CutSettings
from gmil_core.model.settings import TrainSettings
from gmil_core.model.training import train_model
from gmil_core.pipeline.similarity import LikenessIndex
from gmil_core.pipeline.survey import Survey

FEWEST_FILES = 12
CALLS_PER_SPECIES = 12
PAGE = 10
ACTS = (50, 200)


def calls_by_species(data: Path, survey: Survey) -> dict[str, pd.DataFrame]:
    """The commonest first, each with one random call from each of its files."""
    events = pd.read_csv(data / "nips4b/events.csv").query("species not in ['Unknown', 'Human']")
    events = events[events.file.isin(survey.segments.names)]
    lengths = dict(zip(survey.segments.names, survey.segments.extents[:, 0], strict=True))
    events = events[(events.start_s < events.end_s) & (events.start_s < events.file.map(lengths))]
    counts = events.groupby("species").file.nunique().sort_values(ascending=False, kind="stable")
    return {
        name: events[events.species == name].sample(frac=1, random_state=0).drop_duplicates("file")
        for name in counts.index[counts >= FEWEST_FILES]
    }


def first_ten(survey: Survey, index: LikenessIndex, calls: pd.DataFrame) -> dict[str, float]:
    segments = survey.segments
    features = survey.bags.features.astype(np.float32)
    unit = features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-12)
    holds = np.isin(segments.names, calls.file)
    hits = []
    for call in calls.head(CALLS_PER_SPECIES).itertuples():
        file = segments.names.index(call.file)
        place = (call.start_s, call.end_s)
        weights = segments.medium.overlap_with(segments.of_file(file), place).astype(np.float32)
        ranked = {
            "gmil find": index.scores(index.example_at(file, place)),
            "plain cosine": unit @ (weights @ unit[segments.rows(file)]),
        }
        others = np.arange(len(holds)) != file
        best = {name: np.maximum.reduceat(scores, segments.offsets[:-1])[others] for name, scores in ranked.items()}
        found = {name: holds[others][np.argsort(-scores)[:10]].sum() for name, scores in best.items()}
        hits.append(found | {"chance": 10 * holds[others].mean()})
    return pd.DataFrame(hits).mean().to_dict()


def _f1(own: tasks.Task, held: tasks.Task, presence: Array, verdicts: Array) -> float:
    no_range = np.full(len(presence), UNKNOWN)
    try:
        model = train_model(own.bags, Labels(own.bags.offsets, presence, no_range, no_range, verdicts), TrainSettings())
    except InputError:  # all of one kind, so nothing is marked
        return 0.0
    return held.f1(model.model.logits_in_context(held.bags) >= 0)


def simulated_user(index: LikenessIndex, task: tasks.Task, calls: pd.DataFrame) -> dict[str, float]:
    """Both ways begin with the same call, whose file is known to be a yes."""
    own, held = task.split()
    rows = np.repeat(~task.held, task.bags.sizes)
    segments = index.segments.take(np.flatnonzero(~task.held))
    index = replace(index, segments=segments, points=index.points[rows], crowding=index.crowding[rows])
    call = next(call for call in calls.itertuples() if call.file in segments.names)
    first = segments.names.index(call.file)
    example = index.example_at(first, (call.start_s, call.end_s))
    order = np.random.default_rng(0).permutation(len(own.bags))
    verdicts = np.full(len(own.truth), UNKNOWN, np.int8)
    figures = {}
    for acts in ACTS:
        while (verdicts != UNKNOWN).sum() < acts:
            page = index.best(index.scores(example, verdicts), verdicts == UNKNOWN, PAGE)
            verdicts[page] = own.truth[page]
        presence = np.full(len(own.bags), UNKNOWN)
        figures[f"gallery, {acts}"] = _f1(own, held, presence, verdicts)
        labelled = [first, *order[:acts]]
        presence[labelled] = own.yes[labelled]
        figures[f"random files, {acts}"] = _f1(own, held, presence, np.full_like(verdicts, UNKNOWN))
    return figures


def main(data: Path, simulated: int, scratch: Path) -> None:
    reader = tasks.reader_of(data / "nips4b/audio", CutSettings())
    survey = reader.load()
    index, _ = LikenessIndex.of(reader, scratch)
    calls = calls_by_species(data, survey)
    table = pd.DataFrame({name: first_ten(survey, index, own) for name, own in calls.items()}).T
    parts = {"tuned on": table[::2], "not tuned on": table[1::2], "all": table}
    print(pd.DataFrame({f"{len(part)} species, {name}": part.mean() for name, part in parts.items()}).T.round(2))
    events = timed_truth(data / "nips4b/events.csv", survey.segments.names, "species")
    figures = {}
    for name in table.index[1::2][:simulated]:
        truth = events.of(survey.segments, survey.extractor.segmenter, [name]) == 1
        yes = np.isin(survey.segments.names, calls[name].file)
        task = tasks.Task(name, survey.bags, 1.0 * truth, 1.0 * ~truth, yes, [""] * len(yes))
        figures[name] = simulated_user(index, task, calls[name])
    if figures:
        tasks.print_table(figures)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 8, Path(folder))
