"""Is "most useful" better than random? `python -m benchmarks.review_order DATA`.

A simulated reviewer answers from the true labels, and retrains after 50 verdicts and after 200.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import tasks
from gmil_core.bags import UNKNOWN
from gmil_core.formats.label_text import FileLabel
from gmil_core.media.describer import Describer
from gmil_core.media.settings import CutSettings
from gmil_core.model.settings import TrainSettings
from gmil_core.workflows.annotation import Annotation, no_verdicts, train_survey
from gmil_core.workflows.queues import review_queue
from gmil_core.workflows.report import Report
from gmil_core.workflows.survey import Layout, Survey


def measure(task: tasks.Task) -> dict[str, float]:
    names = [str(bag) for bag in range(len(task.bags))]
    layout = Layout("table", names, task.bags.offsets, np.zeros((len(task.hits), 0)), np.zeros((len(names), 2)))
    survey = Survey(layout, task.bags, Describer(CutSettings("rows")), Report(), {}, np.arange(len(names)))
    labels = {name: FileLabel("", "presence", int(yes), int(yes)) for name, yes in zip(names, task.yes, strict=True)}
    start = train_survey(survey, labels, no_verdicts(layout), TrainSettings(threshold=task.threshold), "", 0.5)
    settings, figures = (
        replace(start.saved.model.settings, threshold=task.threshold),
        {"no verdicts": task.f1(start.marked)},
    )
    for order in ("useful", "random"):
        annotation: Annotation = start
        verdicts = no_verdicts(layout)
        for total in (50, 200):
            rows = review_queue(annotation, order, verdicts == UNKNOWN)[: total - (verdicts != UNKNOWN).sum()]
            verdicts[rows] = task.truth[rows]
            annotation = train_survey(survey, labels, verdicts.copy(), settings, "", 0.5)
            figures[f"{order}, {total}"] = task.f1(annotation.marked)
    return figures


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for suite in (
        [task for task in tasks.table_tasks(data) if task.threshold == 1],
        tasks.audio_tasks(data, tasks.SPECIES.split(",")[:4]),
    ):
        tasks.print_table({task.name: measure(task) for task in suite})
