"""Is "most useful" better than random? `python -m benchmarks.review_order DATA`.

A simulated reviewer answers from the true labels, and retrains after 50 verdicts and after 200.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import tasks
from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import FileLabel
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.segments import Segments
from gmil_core.media.table.medium import TABLE
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.queues import review_queue
from gmil_core.pipeline.report import Report
from gmil_core.pipeline.survey import Survey
from gmil_core.pipeline.training import Lesson, train_species, verdicts_by_file


def measure(task: tasks.Task) -> dict[str, float]:
    names = [str(bag) for bag in range(len(task.bags))]
    segments = Segments(TABLE, names, task.bags.offsets, np.zeros((len(task.hits), 0)), np.zeros((len(names), 2)))
    survey = Survey(segments, task.bags, Extractor.newest(CutSettings("rows")), Report(), {}, np.arange(len(names)))
    labels = {name: FileLabel("", "presence", int(yes), int(yes)) for name, yes in zip(names, task.yes, strict=True)}

    def trained(verdicts: Array, settings: TrainSettings) -> Annotation:
        found = train_species(survey, Lesson("", Labelling(labels), verdicts_by_file(segments, verdicts), settings))
        return found.annotation(segments, found.saved.logits(task.bags.features, segments))

    start = trained(no_verdicts(segments), TrainSettings(threshold=task.threshold))
    settings = replace(start.saved.model.settings, threshold=task.threshold)
    figures = {"no verdicts": task.f1(start.marked)}
    for order in ("useful", "random"):
        annotation = start
        verdicts = no_verdicts(segments)
        for total in (50, 200):
            rows = review_queue(annotation, order, verdicts == UNKNOWN)[: total - (verdicts != UNKNOWN).sum()]
            verdicts[rows] = task.truth[rows]
            annotation = trained(verdicts, settings)
            figures[f"{order}, {total}"] = task.f1(annotation.marked)
    return figures


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for suite in (
        [task for task in tasks.table_tasks(data) if task.threshold == 1],
        tasks.audio_tasks(data, tasks.SPECIES.split(",")[:4]),
    ):
        tasks.print_table({task.name: measure(task) for task in suite})
