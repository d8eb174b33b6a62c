"""A model's verdict on every segment, given what people said, as tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels, offsets_of, positions_within, rows_of, sum_within
from gmil_core.errors import InputError, count_of
from gmil_core.formats.label_text import FileLabel
from gmil_core.formats.model_file import SavedModel
from gmil_core.media.settings import CutSettings
from gmil_core.model.counts import Inference
from gmil_core.model.fitting import check_trainable
from gmil_core.model.likelihood import contradicted
from gmil_core.model.settings import TrainSettings
from gmil_core.model.training import DOUBTED, train_model
from gmil_core.progress import Progress, silent
from gmil_core.workflows.report import Report
from gmil_core.workflows.survey import Layout, Survey

PLACE_COLUMNS = {
    "audio": ["start_s", "end_s", "low_hz", "high_hz"],
    "photo": ["x", "y", "width", "height", "area"],
    "table": [],
}
DECIMALS = 9


def check_cutoff(cutoff: float) -> float:
    if not 0 <= cutoff <= 1:
        raise InputError(f"The cut-off is {cutoff:g}. Give a probability from 0 to 1, such as 0.5.")
    return cutoff


def check_file_labels(file_labels: Mapping[str, FileLabel], cut: CutSettings) -> None:
    """Refuse hopeless labels before any file is read."""
    if cut.segments == "syllables" and any(label.kind == "share" for label in file_labels.values()):
        raise InputError(
            "A share of the time cannot be turned into a number of syllables, which differ in length and leave gaps. "
            "Cut into windows, or label with counts or yes and no."
        )
    roomy = offsets_of(np.full(len(file_labels), 1000))
    layout = Layout("table", list(file_labels), roomy, np.zeros((0, 0)), np.zeros((0, 2)))
    check_trainable(as_labels(layout, file_labels, np.zeros(0)), None)


def no_verdicts(layout: Layout) -> Array:
    return np.full(layout.offsets[-1], UNKNOWN, dtype=np.int8)


def as_labels(layout: Layout, file_labels: Mapping[str, FileLabel], verdicts: Array) -> Labels:
    presence, low, high = np.full((3, len(layout.names)), UNKNOWN)
    for file, (name, size) in enumerate(zip(layout.names, layout.sizes, strict=True)):
        if label := file_labels.get(name):
            if label.kind == "presence":
                presence[file] = label.low
            else:
                low[file], high[file] = label.counts(int(size))
    return Labels(layout.offsets, presence, low, high, verdicts)


@dataclass(frozen=True)
class Annotation:
    saved: SavedModel
    layout: Layout
    logits: Array
    file_labels: Mapping[str, FileLabel]
    verdicts: Array
    # For each file trained on: whether it was said to hold the thing, and the chance that this was wrong.
    judged: Mapping[str, tuple[bool, float]] = field(default_factory=dict)

    @cached_property
    def doubts(self) -> Array:
        """Each label's chance of being wrong; 0 for one that has been changed since it was judged."""
        said = [(self.file_labels.get(name), self.judged.get(name)) for name in self.layout.names]
        return np.array([then[1] if now and then and now.present == then[0] else 0.0 for now, then in said])

    @cached_property
    def marks_per_file(self) -> Array:
        return sum_within(self.marked, self.layout.offsets).astype(int)

    @cached_property
    def labels(self) -> Labels:
        return as_labels(self.layout, self.file_labels, self.verdicts)

    @cached_property
    def inference(self) -> Inference:
        return self.saved.model.infer(self.logits, self.labels)

    @cached_property
    def probability(self) -> Array:
        return expit(self.logits).round(DECIMALS)

    @cached_property
    def posterior(self) -> Array:
        if not self.file_labels:
            return np.where(self.verdicts == UNKNOWN, self.probability, self.verdicts)
        untouched = np.repeat(~self.labels.labelled, self.layout.sizes) & (self.verdicts == UNKNOWN)
        return np.where(untouched, self.probability, self.inference.posterior.round(DECIMALS))

    @cached_property
    def marked(self) -> Array:
        return np.where(self.verdicts == UNKNOWN, self.posterior >= self.saved.cutoff, self.verdicts == 1)

    @cached_property
    def label_texts(self) -> Array:
        texts = [label.text if (label := self.file_labels.get(name)) else "" for name in self.layout.names]
        return np.array(texts, dtype=object)

    def take(self, files: Array) -> Annotation:
        rows = rows_of(self.layout.offsets, files)
        return replace(self, layout=self.layout.take(files), logits=self.logits[rows], verdicts=self.verdicts[rows])

    def of_file(self, file: int) -> Annotation:
        return self.take(np.array([file]))

    def count_distributions(self) -> tuple[Array, Array]:
        """Of a single file: P(N = k) from its segments alone, and given its label and verdicts too."""
        unlabelled = Labels.from_presence(self.layout.offsets, [UNKNOWN])
        before, after = (self.saved.model.infer_counts(self.logits, labels) for labels in (unlabelled, self.labels))
        return before.count, after.count

    def label_support(self) -> tuple[Array, Array]:
        """Yes-files and no-files at each count, as far as most files reach; the last count takes the rest."""
        model, expected = self.saved.model, sum_within(self.posterior, self.layout.offsets)
        reach = np.quantile(expected[self.labels.positive], 0.9) if self.labels.positive.any() else 0
        last = min(max(2 * model.threshold, min(int(reach) + 3, 200), 6), int(self.layout.sizes.max()))
        return model.count_support(self.logits, self.labels, last)

    def segment_table(self) -> pd.DataFrame:
        layout = self.layout
        boxes = layout.boxes.astype(int) if layout.medium == "photo" else layout.boxes.round(6)
        return pd.DataFrame(
            {
                "file": np.repeat(np.array(layout.names, dtype=object), layout.sizes),
                "segment": positions_within(layout.offsets),
                **dict(zip(PLACE_COLUMNS[layout.medium], boxes.T, strict=True)),
                "file_label": np.repeat(self.label_texts, layout.sizes),
                "probability": self.probability,
                "posterior": self.posterior,
                "label": self.marked.astype(int),
                "verdict": pd.arrays.IntegerArray(self.verdicts.astype(np.int8), self.verdicts == UNKNOWN),
            }
        )

    def overview(self) -> pd.DataFrame:
        """One row per file."""
        layout = self.layout
        return pd.DataFrame(
            {
                "file": layout.names,
                "file_label": self.label_texts,
                "segments": layout.sizes,
                "marked": self.marks_per_file,
                "p_present": self.saved.model.presence_probability(self.logits, layout.offsets).round(DECIMALS),
            }
        )

    def label_problems(self) -> dict[str, str]:
        """Files whose label is ignored or doubted, and why."""
        model, labels, problems = self.saved.model, self.labels, {}
        conflicts, unusable = contradicted(labels, model.threshold), model.unusable_labels(labels)
        for file, (name, text) in enumerate(zip(self.layout.names, self.label_texts, strict=True)):
            if conflicts[file]:
                problems[name] = (
                    f"Its verdicts contradict its label '{text}'. The verdicts win, and the label is ignored."
                )
            elif unusable[file]:
                size = count_of(int(labels.sizes[file]), "segment")
                problems[name] = f"It has only {size}, too few for its label '{text}', so the label is ignored."
            elif (doubt := self.doubts[file]) > DOUBTED:
                looks = "lacks" if labels.positive[file] else "holds"
                problems[name] = (
                    f"Its label '{text}' is doubted ({doubt:.0%}): judged by the other files, it {looks} the target."
                )
        return problems

    def report_problems(self, report: Report) -> None:
        for name, problem in self.label_problems().items():
            report.warn(name, problem)


def train_survey(
    survey: Survey,
    file_labels: Mapping[str, FileLabel],
    verdicts: Array,
    settings: TrainSettings,
    target: str,
    cutoff: float,
    progress: Progress = silent,
) -> Annotation:
    """Train on the labelled files, and score every file."""
    lost = [name for name in survey.report.skipped if name in file_labels]
    try:
        training = train_model(survey.bags, as_labels(survey.layout, file_labels, verdicts), settings, progress)
    except InputError as error:
        if not lost:
            raise
        raise InputError(
            f"{error} ({len(lost):,} labelled files were skipped; '{lost[0]}': {survey.report.reasons[lost[0]][0]})"
        ) from error
    model, doubts = training.model, zip(survey.layout.names, training.doubts.round(4).tolist(), strict=True)
    judged = {name: (file_labels[name].present, doubt) for name, doubt in doubts if doubt}
    saved = SavedModel(model, survey.describer, target, cutoff)
    return Annotation(saved, survey.layout, model.logits(survey.bags.features), file_labels, verdicts, judged)
