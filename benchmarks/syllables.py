"""How many timed calls get a box, and how good are the labels? `python -m benchmarks.syllables DATA`."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy import average_precision
from benchmarks.tasks import SPECIES, audio_tasks, print_table, survey_of, train
from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.reading.survey import Survey


def covered(times: Array, spans: Array) -> Array:
    return np.asarray(((spans[:, :1] <= times) & (times < spans[:, 1:2])).any(axis=0))


def on_windows(values: Array, syllables: Segments, windows: Segments) -> Array:
    """Each window takes the highest value among the syllables that overlap it."""
    highest = []
    for file in range(len(windows.names)):
        own = windows.boxes[windows.rows(file)]
        boxes = syllables.boxes[syllables.rows(file)]
        overlap = np.minimum(own[:, 1:2], boxes[:, 1]) - np.maximum(own[:, :1], boxes[:, 0])
        highest.append(((overlap > 1e-3) * values[syllables.rows(file)]).max(axis=1, initial=0))
    return np.concatenate(highest)


def accuracy(data: Path, survey: Survey) -> None:
    """The audio suite's tasks, learned on syllables and scored on its windows."""
    windows = survey_of(data / "nips4b/audio", CutSettings()).segments
    results = {}
    for task in audio_tasks(data, SPECIES.split(",")):
        known, new = task.split()
        unseen = np.repeat(task.held, windows.sizes)
        labels = Labels.from_presence(survey.bags.offsets, np.where(task.held, UNKNOWN, task.yes))
        model = train(survey.bags, labels, TrainSettings()).model
        scores = on_windows(model.infer(model.logits(survey.bags), labels).posterior, survey.segments, windows)
        results[task.name] = {"F1": known.f1(scores[~unseen] >= 0.5), "new AP": average_precision(new, scores[unseen])}
    print_table(results)


def boxing(segments: Segments, events: pd.DataFrame) -> None:
    shares = []
    boxed = []
    called = []
    for file, name in enumerate(segments.names):
        times = np.arange(0, segments.extents[file, 0], 0.001)
        calls = events[events.file == name][["start_s", "end_s"]].to_numpy()
        boxed.append(covered(times, segments.boxes[segments.rows(file)]))
        called.append(covered(times, calls))
        shares += [boxed[-1][during].mean() if (during := covered(times, call[None])).any() else 0.0 for call in calls]
    print(f"{len(shares)} calls, {len(segments.boxes)} boxes")
    print(
        f"calls that a box overlaps in time: {np.mean(np.array(shares) > 0):.3f}; by half or more: "
        f"{np.mean(np.array(shares) >= 0.5):.3f}"
    )
    print(f"time boxed: {np.concatenate(boxed).mean():.3f}; time within calls: {np.concatenate(called).mean():.3f}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    found = survey_of(folder / "nips4b/audio", CutSettings("syllables"))
    boxing(found.segments, pd.read_csv(folder / "nips4b/events.csv"))
    accuracy(folder, found)
