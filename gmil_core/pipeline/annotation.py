"""A model's marks on every segment, given what people said, as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels, positions_within, rows_of, sum_within
from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError, count_of
from gmil_core.labels.checks.measuring import MeasuringCheck, measured_verdicts
from gmil_core.labels.for_model import as_labels
from gmil_core.labels.local_labels import LocalLabels, Place, Within, settle_places
from gmil_core.labels.text import FileLabel
from gmil_core.media.medium import Segments
from gmil_core.model.fit.likelihood import DOUBTED_ABOVE, without_labels
from gmil_core.model.trained import TrainedModel
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.report import Report

DECIMALS = 9


def check_cutoff(cutoff: float) -> float:
    if not 0 <= cutoff <= 1:
        raise InputError(f"The cut-off is {cutoff:g}. Give a probability from 0 to 1, such as 0.5.")
    return cutoff


@lru_cache(maxsize=2)
def _presence(model: ByIdentity[TrainedModel], logits: ByIdentity[Array], offsets: ByIdentity[Array]) -> Array:
    """No label or verdict changes it."""
    return model.thing.presence_probability(logits.thing, offsets.thing).round(DECIMALS)


@dataclass(frozen=True)
class Annotation:
    saved: SavedModel
    segments: Segments
    logits: Array
    file_labels: Mapping[str, FileLabel]
    verdicts: Array
    # For each file trained on: whether it was said to hold the thing, and the chance that this was wrong.
    judged: Mapping[str, tuple[bool, float]] = field(default_factory=dict)
    within: Within = field(default_factory=dict)
    # Of any files. They fix their own segments and are no part of ``labels``, so that they bear on no other score.
    measuring: Sequence[MeasuringCheck] = ()

    @cached_property
    def all_verdicts(self) -> Array:
        """With those of the measuring checks."""
        if not self.measuring:
            return self.verdicts
        measured = measured_verdicts(self.segments, self.measuring)
        return np.where((self.labels.verdicts == UNKNOWN) & (measured != UNKNOWN), measured, self.verdicts)

    @cached_property
    def doubts(self) -> Array:
        """Each label's chance of being wrong; 0 for one that has been changed since it was judged."""
        said = [(self.file_labels.get(name), self.judged.get(name)) for name in self.segments.names]
        return np.array([then[1] if now and then and now.present == then[0] else 0.0 for now, then in said])

    @cached_property
    def marks_per_file(self) -> Array:
        return sum_within(self.marked, self.segments.offsets).astype(int)

    @cached_property
    def _local(self) -> LocalLabels | None:
        return settle_places(self.segments, self.within, self.verdicts) if self.within else None

    @cached_property
    def labels(self) -> Labels:
        labels = as_labels(self.segments, self.file_labels, self.verdicts, self._local)
        return without_labels(labels, self._empty_frames) if self._empty_frames.any() else labels

    @cached_property
    def _empty_frames(self) -> Array:
        """The frames of yes-events in which training did not find the target. Their event's yes is not theirs."""
        said = map(self.file_labels.get, self.segments.names)
        in_event = np.array([bool(label and label.event and label.present) for label in said], bool)
        return in_event & (self.doubts > DOUBTED_ABOVE) if in_event.any() else in_event

    @cached_property
    def probability(self) -> Array:
        return expit(self.logits).round(DECIMALS)

    @cached_property
    def _informed(self) -> tuple[Array, Array]:
        """The rows that labels or verdicts bear on, which in a large survey are few, and their posteriors."""
        files = np.flatnonzero(self.labels.informative)
        rows = rows_of(self.segments.offsets, files)
        if not len(rows):
            return rows, np.zeros(0)
        labels = self.labels.take(files)
        touched = np.repeat(labels.labelled | labels.holding, labels.sizes) | (labels.verdicts != UNKNOWN)
        return rows[touched], self.saved.model.infer(self.logits[rows], labels).posterior[touched].round(DECIMALS)

    def unmeasured_posterior(self) -> Array:
        """As it would be with no measuring checks."""
        posterior = expit(self.logits).round(DECIMALS)
        rows, informed = self._informed
        posterior[rows] = informed
        return posterior

    def _posteriors(self) -> Array:
        posterior = self.unmeasured_posterior()
        if self.measuring:
            np.copyto(posterior, self.all_verdicts, where=self.all_verdicts != self.verdicts)
        return posterior

    @cached_property
    def posterior(self) -> Array:
        return self._posteriors()

    @cached_property
    def marked(self) -> Array:
        # The posteriors are not kept for this, as a page may want every species' marks.
        verdicts = self.all_verdicts
        return np.where(verdicts == UNKNOWN, self._posteriors() >= self.saved.cutoff, verdicts == 1)

    @property
    def checked(self) -> Array:
        """Each segment's 1 or 0 by any check, stretch or point."""
        return np.where(self.all_verdicts == UNKNOWN, self.labels.verdicts, self.all_verdicts)

    def comparable_marks(self) -> Array:
        """As if no file had a label, which would help its own marks and so put it on another scale. Checks count."""
        return np.where(self.checked == UNKNOWN, expit(self.logits) >= self.saved.cutoff, self.checked == 1)

    @cached_property
    def label_texts(self) -> Array:
        texts = [label.text if (label := self.file_labels.get(name)) else "" for name in self.segments.names]
        return np.array(texts, dtype=object)

    @cached_property
    def _within_by_file(self) -> Mapping[str, Within]:
        by_file: dict[str, dict[tuple[str, Place], FileLabel]] = {}
        for key, label in self.within.items():
            by_file.setdefault(key[0], {})[key] = label
        return by_file

    def take(self, files: Array) -> Annotation:
        rows = rows_of(self.segments.offsets, files)
        segments = self.segments.take(files)
        within = {key: label for name in segments.names for key, label in self._within_by_file.get(name, {}).items()}
        return replace(self, segments=segments, logits=self.logits[rows], verdicts=self.verdicts[rows], within=within)

    def of_file(self, file: int) -> Annotation:
        return self.take(np.array([file]))

    def count_distributions(self) -> tuple[Array, Array]:
        """Of a single file: P(N = k) from its segments alone, and given its label and verdicts too."""
        unlabelled = Labels.from_presence(self.segments.offsets, [UNKNOWN])
        before, after = (self.saved.model.infer_counts(self.logits, labels) for labels in (unlabelled, self.labels))
        return before.count, after.count

    def label_support(self) -> tuple[Array, Array]:
        """Yes-files and no-files at each count, as far as most files reach; the last count takes the rest."""
        model = self.saved.model
        expected = sum_within(self.posterior, self.segments.offsets)
        files = np.flatnonzero(self.labels.informative) if self.labels.informative.any() else np.zeros(1, int)
        reach = np.quantile(expected[self.labels.positive], 0.9) if self.labels.positive.any() else 0
        last = min(max(2 * model.threshold, min(int(reach) + 3, 200), 6), int(self.segments.sizes.max()))
        return model.count_support(self.logits[rows_of(self.segments.offsets, files)], self.labels.take(files), last)

    def segment_table(self) -> pd.DataFrame:
        segments = self.segments
        boxes = segments.medium.rounded(segments.boxes)
        return pd.DataFrame(
            {
                "file": np.repeat(np.array(segments.names, dtype=object), segments.sizes),
                "segment": positions_within(segments.offsets),
                **dict(zip(segments.medium.place_columns, boxes.T, strict=True)),
                "file_label": np.repeat(self.label_texts, segments.sizes),
                "probability": self.probability,
                "posterior": self.posterior,
                "label": self.marked.astype(int),
                "verdict": pd.arrays.IntegerArray(self.all_verdicts.astype(np.int8), self.all_verdicts == UNKNOWN),
                "species": self.saved.target,
            }
        )

    def overview(self) -> pd.DataFrame:
        """One row per file."""
        segments = self.segments
        return pd.DataFrame(
            {
                "file": segments.names,
                "file_label": self.label_texts,
                "segments": segments.sizes,
                "marked": self.marks_per_file,
                "p_present": _presence(
                    ByIdentity(self.saved.model), ByIdentity(self.logits), ByIdentity(segments.offsets)
                ),
            }
        )

    def label_problems(self) -> dict[str, str]:
        """Files whose label is ignored or doubted, and why."""
        model = self.saved.model
        labels = self.labels
        problems = {}
        conflicts = model.contradicted(labels)
        unusable = model.unusable_labels(labels)
        doubted = (self.doubts > DOUBTED_ABOVE) & ~self._empty_frames
        for file in np.flatnonzero(conflicts | unusable | doubted).tolist():
            name = self.segments.names[file]
            text = self.label_texts[file]
            if conflicts[file]:
                rivals = "stretches, points or checks" if name in self._within_by_file else "checks"
                problems[name] = f"Its {rivals} contradict its label '{text}'. They win, and the label is ignored."
            elif unusable[file]:
                size = count_of(int(labels.sizes[file]), "segment")
                problems[name] = f"It has only {size}, too few for its label '{text}', so the label is ignored."
            else:
                doubt = self.doubts[file]
                looks = "lacks" if labels.positive[file] else "holds"
                problems[name] = (
                    f"Its label '{text}' is doubted ({doubt:.0%}): judged by the other files, it {looks} the target."
                )
        for name, unused in self._local.problems.items() if self._local else ():
            problems[name] = " ".join([problems.get(name, ""), *unused[:3]]).strip()
        return problems

    def report_problems(self, report: Report, lead: str = "") -> None:
        for name, problem in self.label_problems().items():
            report.warn(name, lead + problem)
