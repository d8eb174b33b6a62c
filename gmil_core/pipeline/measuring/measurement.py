"""Measuring the present marks by the stored samples, while the files go by."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, sum_within
from gmil_core.errors import InputError, count_of
from gmil_core.evaluation.accuracy import CUTOFFS, Accuracy, cutoff_for, estimate_accuracy
from gmil_core.labels.checks.measuring import MeasuringCheck, Sample
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.media.photo.plots import Plots
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.plot_ground import grounds_in
from gmil_core.pipeline.measuring.sample_drawing import survey_digest
from gmil_core.pipeline.measuring.sampling_units import units_of

FEWEST_CHECKS = 10
FEWEST_AT_A_SITE = 20
# A sample passes over the places that were settled. So much of that may be taken back before it no longer covers all.
SETTLED_KEPT = 0.9
LEAST_WEIGHT = 0.01  # of a place that was certain to be drawn
PARTS_OF_A_FILE = 1e6
KIND = ["site", "level", "reaches", "in_no_file", "beside_check", "fixed", "known"]
CHECK_COLUMNS = {
    "site": object,
    "level": int,
    "reaches": float,
    "in_no_file": bool,
    "beside_check": bool,
    "file_size": float,
    "plots": object,
}


@dataclass(frozen=True)
class Measurement:
    """The tables are as ``estimate_accuracy`` takes them. ``notes`` say which checks could not be used, and why."""

    population: pd.DataFrame
    checks: pd.DataFrame
    cutoff: float
    notes: Sequence[str] = ()
    usable: frozenset[Sample] = frozenset()
    plots: Mapping[tuple[str, str], pd.DataFrame] = field(default_factory=dict)  # each one's population, on each mosaic
    _cutoffs: dict[tuple[float, float], Accuracy | None] = field(default_factory=dict, init=False)

    @cached_property
    def survey(self) -> Accuracy | None:
        enough = len(self.checks) >= FEWEST_CHECKS
        return estimate_accuracy(self.population, self.checks, self.cutoff) if enough else None

    @cached_property
    def by_site(self) -> dict[str, Accuracy]:
        """Those that have enough checks. Files with no site are under a blank."""
        population = self.population.groupby("site")
        return {
            str(site): estimate_accuracy(population.get_group(site), own, self.cutoff)
            for site, own in self.checks.groupby("site")
            if len(own) >= FEWEST_AT_A_SITE
        }

    @cached_property
    def by_plot(self) -> dict[tuple[str, str], Accuracy]:
        """By plot and mosaic, of those that have enough points."""
        return {
            key: estimate_accuracy(self.plots[key], own, self.cutoff)
            for key, own in self.checks.explode("plots").groupby("plots")
            if len(own) >= FEWEST_AT_A_SITE
        }

    def for_precision(self, wanted: float, usual: float) -> Accuracy | None:
        if (wanted, usual) not in self._cutoffs:
            self._cutoffs[wanted, usual] = self.survey and cutoff_for(self.population, self.checks, wanted, usual)
        return self._cutoffs[wanted, usual]

    def with_files_alike(self) -> Measurement:
        """Each file counts the same, whatever its size."""
        population = self.population.assign(places=self.population.files * PARTS_OF_A_FILE)
        checks = self.checks.assign(weight=self.checks.weight / self.checks.file_size)
        return replace(self, population=population, checks=checks)


def _fault(sample: Sample, checks: Sequence[MeasuringCheck], survey: str, settled: int) -> str:
    """Why a sample says nothing of these files."""
    if sample.survey != survey:
        return "files have been added, removed or changed since they were drawn. Draw new ones"
    if settled < SETTLED_KEPT * sample.settled:
        return "they passed over places that had been checked, and those checks are gone. Bring them back, or draw anew"
    last = max((check.draw for check in checks if check.answer != UNKNOWN), default=0)
    if missing := last - sum(check.draw <= last for check in checks):
        return (
            f"{count_of(missing, 'row')} of their table {'is' if missing == 1 else 'are'} missing. Give it back whole"
        )
    return ""


class Measurer:
    """It keeps a count of each kind of place, and where each check lies, so its memory does not grow with the files."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._counts: list[pd.DataFrame] = []
        self._checks: Sequence[MeasuringCheck] = ()
        self._located: dict[MeasuringCheck, list[object]] = {}
        self._plots: dict[tuple[str, str], pd.DataFrame] = {}
        self._cutoff = 0.0
        self._settled = 0

    def add(
        self, part: Annotation, site_of: Callable[[str], str] = lambda name: "", plots: Plots | None = None
    ) -> None:
        if not part.measuring:
            return
        segments = part.segments
        self._checks = part.measuring
        self._cutoff = part.saved.cutoff
        self._names += segments.names
        units = units_of(part)
        counts = np.diff(units.offsets)
        file_sizes = np.repeat(sum_within(units.sizes, units.offsets), counts)
        cutoffs = np.array([-1, *sorted({*CUTOFFS, self._cutoff})])
        sites = pd.Categorical([site_of(name) for name in segments.names])
        table = pd.DataFrame(
            {
                "site": sites.take(np.repeat(np.arange(len(counts)), counts)),
                "level": units.levels,
                "reaches": cutoffs[np.searchsorted(cutoffs, units.scores, "right") - 1],
                "in_no_file": units.in_no_file,
                "beside_check": units.beside_check & (not segments.regions),  # too few points fall there to part them
                "file_size": file_sizes,
            }
        )
        self._settled += int((units.known != UNKNOWN).sum())
        known = units.known.copy()
        found = {}
        numbers = {name: file for file, name in enumerate(segments.names)}
        for check in (check for check in part.measuring if check.file in numbers):
            try:
                unit = units.holding(segments, numbers[check.file], check.place)
            except InputError:
                continue
            if unit is not None and units.known[unit] == UNKNOWN:  # else it has been counted exactly
                found[check] = unit
                if check.answer in (YES, NO) and not segments.regions:
                    known[unit] = check.answer
        grounds = {
            name: grounds_in(segments.of_file(file), plots) for name, file in numbers.items() if segments.regions
        }
        for check, row in zip(found, table.iloc[list(found.values())].to_numpy(object).tolist(), strict=True):
            holding = [(each.name, check.file) for each in grounds.get(check.file, ()) if each.holds(*check.place)]
            self._located[check] = [*row, holding]
        table = table.assign(fixed=units.fixed, known=known, places=units.sizes, files=units.sizes / file_sizes)
        for name, own in grounds.items():
            for ground in own:
                within = table.iloc[units.offsets[numbers[name]] + ground.segments].assign(places=ground.pixels)
                self._plots[ground.name, name] = within.groupby(KIND, observed=True, as_index=False).places.sum()
        summed = table.groupby(KIND, observed=True, as_index=False)[["places", "files"]].sum().astype({"site": object})
        if self._counts:
            summed = pd.concat([*self._counts, summed]).groupby(KIND, as_index=False).sum()
        self._counts = [summed]

    def measurement(self, contents: Mapping[str, str]) -> Measurement:
        """``contents`` has the files' digests. Ask when all have gone by."""
        population = self._counts[0] if self._counts else pd.DataFrame(columns=[*KIND, "places", "files"])
        survey = survey_digest(self._names, contents)
        samples = defaultdict[Sample, list[MeasuringCheck]](list)
        for check in self._checks:
            samples[check.sample].append(check)
        rows = []
        left_out = defaultdict[str, int](int)
        usable = set()
        skipped = 0
        for sample, own in sorted(samples.items()):
            answered = [check.draw for check in own if check.answer != UNKNOWN]
            if fault := _fault(sample, own, survey, self._settled):
                left_out[fault] += len(answered)
                continue
            usable.add(sample)
            last = max(answered, default=0)
            for check in sorted((each for each in own if each.draw <= last), key=lambda each: each.draw):
                if check in self._located:
                    # Samples count by their sizes, and a check stands for the places that were not drawn.
                    weight = last * max(check.weight * sample.size / last - 1, LEAST_WEIGHT)
                    skipped += check.answer == UNKNOWN
                    rows.append([*self._located[check], weight, UNSURE if check.answer == UNKNOWN else check.answer])
        columns = CHECK_COLUMNS | {"weight": float, "answer": int}
        checks = pd.DataFrame(rows, columns=list(columns)).astype(columns)
        notes = [f"Left out: {count_of(n, 'measuring check')}, as {fault}." for fault, n in left_out.items() if n]
        if unsure := int((checks.answer == UNSURE).sum()):
            kinds = "unsure or skipped" if skipped else "unsure"
            notes.append(
                f"{unsure:,} of the measuring checks {'is' if unsure == 1 else 'are'} {kinds}. The intervals allow "
                "for either answer, so they narrow if you decide."
            )
        return Measurement(population, checks, self._cutoff, notes, frozenset(usable), self._plots)


def measure(whole: Annotation, contents: Mapping[str, str]) -> Measurement:
    """Of the survey alone, with no sites."""
    (measurer := Measurer()).add(whole)
    return measurer.measurement(contents)


def with_precision(whole: Annotation, contents: Mapping[str, str], wanted: float) -> Annotation:
    """At the cut-off that its measuring checks show to have the ``wanted`` precision, or as it is if none has."""
    found = measure(whole, contents).for_precision(wanted, whole.saved.cutoff)
    return replace(whole, saved=replace(whole.saved, cutoff=found.cutoff)) if found else whole
