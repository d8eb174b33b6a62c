"""What the measuring checks say, as a table and in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, count_of
from gmil_core.evaluation.accuracy import UNMEASURED, Accuracy, Interval
from gmil_core.exports.export import SummaryExport
from gmil_core.exports.result_tables import ResultTable
from gmil_core.exports.to_check import checks_table
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.media.medium import Medium
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.pipeline.measuring.measurement import FEWEST_CHECKS
from gmil_core.pipeline.measuring.validation import RIGHT_ENOUGH, Validation
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.records import Records
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summary

MEASURES = ("precision", "recall", "amount")
COLUMNS = ["measure", "estimate", "low", "high", "checks", "site", "cutoff"]


def whole_in_words(medium: Medium) -> str:
    return "the recorded time" if medium.in_sequence else "the area" if medium.place_columns else "the segments"


def percent(value: float) -> str:
    """Of a number from 0 to 100, with more digits near the ends, where they matter."""
    decimals = 2 if 0 < value < 0.95 else 1 if 0 < value < 9.5 or 99 < value < 100 else 0
    return f"{value:.{decimals}f}%"


def in_words(found: Interval, scale: float = 100) -> str:
    estimate, low, high = (percent(scale * each) for each in astuple(found))
    return f"{estimate} (95% interval {low} to {high})"


def accuracy_in_words(results: Results) -> str:
    """For a methods section. A blank if too little has been measured."""
    if (found := results.measurement.survey) is None:
        return ""
    whole = whole_in_words(results.medium)
    unit = "half-seconds" if results.medium.in_sequence else "points" if results.medium.place_columns else "segments"
    shares = {"precision": found.precision, "recall": found.recall}
    figures = [f"{name} was {in_words(each)}, " for name, each in shares.items() if not np.isnan(each.estimate)]
    return (
        f"The marks were measured by checking {found.checks:,} {unit}, drawn at random with known probabilities and "
        f"kept out of training: {''.join(figures)}{'and ' * bool(figures)}the target made up "
        f"{in_words(found.amount, 1)} of {whole}."
    )


def _rows(found: Accuracy | None, checks: int, cutoff: float, site: str = "") -> list[list[object]]:
    """A site's measures have names of their own, so that a species' rows are unique by `measure`."""
    where = f" at {site}" if site else ""
    return [[name + where, *astuple(getattr(found, name, UNMEASURED)), checks, site, cutoff] for name in MEASURES]


def _validation_rows(validation: Validation) -> list[list[object]]:
    rows: list[list[object]] = [
        [f"precision from confidence {at.confidence:g}", at.precision, at.low, at.high, at.checks, "", at.confidence]
        for at in validation.curve.itertuples()
    ]
    threshold = [f"threshold for precision {RIGHT_ENOUGH:g}", *astuple(validation.threshold), validation.checks]
    return [*rows, [*threshold, "", validation.threshold.high]] if rows else []


def threshold_in_words(validation: Validation) -> str:
    """A blank if too little has been measured."""
    if validation.curve.empty:
        return ""
    estimate, low, high = astuple(validation.threshold)
    lead = f"By {validation.checks:,} random checks,"
    if np.isnan(estimate):
        return f"{lead} BirdNET's candidates are not 95% right at any confidence, so only confirmed ones count."
    found = f"{lead} 95% of BirdNET's candidates are right from a confidence of {estimate:g} (95% interval {low:g} to"
    if np.isnan(high):
        return f"{found} 1). That is not yet sure enough, so only confirmed ones count."
    return f"{found} {high:g}). Unchecked ones count as detections from {high:g} up."


def is_measured(records: Records) -> bool:
    if isinstance(records, CheckedRecords):
        return not records.validation.curve.empty
    return isinstance(records, Results) and records.measurement.survey is not None


class AccuracyTable(ResultTable):
    label = "accuracy (CSV)"
    file_name = "accuracy.csv"
    about = "Precision, recall and amount with 95% intervals, from the measuring checks."
    heeds = ("precision",)
    needs_model = False

    def of_species(self, gathered: pd.DataFrame, results: Results | CheckedRecords) -> Summary:
        if isinstance(results, CheckedRecords):
            return Summary(pd.DataFrame(_validation_rows(results.validation), columns=COLUMNS).round(4))
        measured = results.measurement
        count = len(measured.checks)
        cutoff = results.saved.cutoff
        rows = _rows(measured.survey, count, cutoff)
        notes = list(measured.notes)
        if measured.survey is None:
            notes.append(
                f"There {'is' if count == 1 else 'are'} {count_of(count, 'measuring check')} to go by, and figures "
                f"need {FEWEST_CHECKS} or more. Draw about 100, and check them."
            )
        else:
            wanted = results.precision or results.choices.precision
            reached = measured.for_precision(wanted, cutoff)
            at = reached.cutoff if reached else np.nan
            rows.append([f"cutoff for precision {wanted:g}", at, np.nan, np.nan, count, "", cutoff])
        if measured.population.site.nunique() > 1:
            for site, found in measured.by_site.items():
                rows += _rows(found, found.checks, cutoff, site or NO_SITE)
        table = pd.DataFrame(rows, columns=COLUMNS).round(dict.fromkeys(("estimate", "low", "high"), 4))
        return Summary(table, notes)

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Results | CheckedRecords]) -> Summary:
        summary = super().of_all(gathered, every)
        if len(every) == 1:
            return summary
        notes = (f"{own.target}: {note}" for own in every for note in self.of_species(gathered[0], own).notes)
        return Summary(summary.table, list(notes))

    def details(self, every: Sequence[Results]) -> str:
        if not any(map(is_measured, every)):
            raise InputError("Nothing has been measured yet. Choose 'Measure how right it is' on Review.")
        return ""


class MeasuringLog(SummaryExport):
    label = "measuring checks (CSV)"
    file_name = "measuring_checks.csv"
    about = "The places that were drawn to measure the marks, with their checks and their chances of being drawn."
    commands = ()  # there the user has the tables already

    def content(self, every: Sequence[Results]) -> bytes:
        rows = [(results.saved.target, check) for results in every for check in results.measuring if check.file]
        return csv_bytes(checks_table(rows, every[0].medium, measuring=True))

    def details(self, every: Sequence[Results]) -> str:
        if not any(results.measuring for results in every):
            raise InputError("No measuring checks have been drawn yet.")
        return ""
