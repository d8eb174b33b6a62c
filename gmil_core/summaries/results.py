"""What is known of one species in a survey, gathered while its files go by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gmil_core.bags import sum_within
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import Verdict
from gmil_core.media.medium import Medium
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import Measurement, Measurer
from gmil_core.pipeline.measuring.plot_ground import plots_of
from gmil_core.pipeline.measuring.validation import RIGHT_ENOUGH
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.report import Report
from gmil_core.summaries.choices import Choices
from gmil_core.summaries.measured_rule import measured_marks, times_as_long
from gmil_core.summaries.records import Records, copies_among
from gmil_core.summaries.tally import add_rows, tally_of

MOSTLY_RIGHT = 0.5


@dataclass(eq=False)
class Results(Records):
    """What exports need of one species besides its marks. ``marks`` counts those of each file that has gone by."""

    saved: SavedModel
    sites_and_times: SitesAndTimes
    report: Callable[[], Report]
    verdicts: Sequence[Verdict] = ()
    files: FileIndex = field(default_factory=lambda: FileIndex({}))
    evidence: Sequence[str] = ()  # further sentences for the methods paragraph
    trained_elsewhere: bool = False
    scratch_folders: dict[Path, Path] = field(default_factory=dict)  # where a target is written before it is whole
    marks: dict[str, int] = field(default_factory=dict)
    tallies: list[pd.DataFrame] = field(default_factory=list)
    segments: int = 0
    notices: list[str] = field(default_factory=list)
    choices: Choices = field(default_factory=Choices)
    precision: float | None = None  # that a cut-off is wanted for, where the species has its own
    measuring: Sequence[MeasuringCheck] = ()
    measurer: Measurer = field(default_factory=Measurer)

    _first_of: dict[object, str] = field(default_factory=dict)

    def count(self, part: Annotation) -> None:
        self.segments += len(part.marked)
        self.marks.update(zip(part.segments.names, part.marks_per_file.tolist(), strict=True))
        tally = tally_of(part)
        add_rows(
            self.tallies,
            tally.assign(copy=copies_among(tally.pop("content").to_dict(), self.sites_and_times, self._first_of)),
        )
        self.measuring = part.measuring
        self.measurer.add(
            part, self.sites_and_times.site, plots_of(self.sites_and_times.source) if part.measuring else None
        )

    @cached_property
    def measurement(self) -> Measurement:
        """Ask only when all the files have gone by."""
        return self.measurer.measurement(self.files.contents)

    def tally_of_latest(self, part: Annotation) -> pd.DataFrame:
        """Of the part that was counted last."""
        return self.tallies[-1].tail(len(part.segments.names))

    @property
    def medium(self) -> Medium:
        return self.saved.extractor.settings.medium

    @property
    def target(self) -> str:
        return self.saved.target

    @property
    def learned(self) -> str:
        return self.saved.model.summary.judgement.answer

    def tally(self) -> pd.DataFrame:
        return pd.concat(self.tallies)

    def moments(self, part: Annotation | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        assert part is not None
        rule = self.choices.rule
        segments = part.segments
        marks = part.all_verdicts == 1 if rule.confirmed_only else part.comparable_marks()
        marks = marks & np.repeat(sum_within(marks, segments.offsets) >= rule.marks, segments.sizes)
        yeses = part.labels.found | (part.all_verdicts == 1)
        rows = np.flatnonzero(marks | yeses)
        places = {
            "number": np.searchsorted(segments.offsets, rows, side="right") - 1,
            "start_s": segments.boxes[rows, 0],
        }
        return self.tally_of_latest(part), pd.DataFrame(places | {"mark": marks[rows], "yes": yeses[rows]})

    @property
    def marks_detect(self) -> bool:
        return super().marks_detect or bool(self.measured_marks and not self.choices.rule.confirmed_only)

    @cached_property
    def measured_marks(self) -> int | None:
        """As many as make a file a detection under the default rule, if any number does."""
        if (measured := self.measurement.survey) and measured.precision.low >= RIGHT_ENOUGH:
            return self.saved.model.threshold
        files = self.all_files
        return measured_marks(self.saved, files[~(files.confirmed | files.labelled_no | files["copy"])])

    @cached_property
    def detected(self) -> pd.Series:
        files = self.used_files
        rule = self.choices.rule
        if rule.trusts_marks:
            return files.confirmed | (files.marks >= rule.marks)
        if rule.confirmed_only or not self.measured_marks:
            return files.confirmed
        needed = self.measured_marks * times_as_long(files.seconds.to_numpy(), self.saved.held_out)
        return files.confirmed | (~files.labelled_no & (files.marks >= needed))

    @cached_property
    def unsettled(self) -> pd.Series:
        files = self.used_files
        marked = (files.marks >= self.saved.model.threshold) & (not self.choices.rule.trusts_marks)
        return marked & ~self.detected & ~files.labelled_no

    @property
    def marks_hold(self) -> bool:
        """Measuring checks decide, and otherwise the held-out files do."""
        if self.choices.rule.trusts_marks:
            return True
        if (measured := self.measurement.survey) and measured.precision.high < MOSTLY_RIGHT:
            return False
        is_precise = bool(measured and measured.precision.low > MOSTLY_RIGHT)
        return is_precise or self.saved.model.summary.judgement.answer == "yes"

    @cached_property
    def _stems(self) -> Counter[str]:
        return Counter(name.rpartition(".")[0].casefold() for name in self.sites_and_times.source.names)

    def stem(self, name: str) -> str:
        """The name without its extension, unless another file has that too."""
        stem = name.rpartition(".")[0]
        return name if self._stems[stem.casefold()] > 1 else stem
