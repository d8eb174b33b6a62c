"""How often the detection rule is wrong, on labelled files."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from gmil_core.errors import count_of
from gmil_core.metadata.schedule import HOUR_S, NO_SITE, schedule_of
from gmil_core.summaries.choices import DetectionRule
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary

COUNTS = ["hits", "misses", "false_alarms", "files_without"]
SUMS = [*COUNTS, "hours_without", "false_marks"]
SITES_NAMED = 25
OTHER_LENGTH = 2  # files so many times longer or shorter err at other rates
NOT_KNOWN = "How often a detection is wrong is not known, as the model has no results on held-out labelled files."
TO_KNOW = "To find out, label more files with and without the target, and train again."


def _rule_tested(results: Results) -> DetectionRule:
    """Where no number of marks counts, the rates are those of any mark, which show why."""
    rule = results.choices.rule
    return rule if rule.trusts_marks else DetectionRule((not rule.confirmed_only and results.measured_marks) or 1)


def _held_out_files(results: Results) -> pd.DataFrame:
    if not (held_out := results.saved.held_out):
        return pd.DataFrame({"site": [], "present": [], "flagged": [], "hours": [], "marks": []})
    sites = pd.Series([site or NO_SITE for site in held_out.sites])
    if not results.trained_elsewhere:  # a sheet of sites may have come since
        sites = (
            schedule_of(results.sites_and_times).files.site.reindex(held_out.names).reset_index(drop=True).fillna(sites)
        )
    marks = held_out.marks(results.saved.cutoff)
    flagged = marks >= _rule_tested(results).marks
    columns = {"site": sites, "present": held_out.present, "flagged": flagged, "hours": held_out.seconds / HOUR_S}
    return pd.DataFrame(columns | {"marks": marks})


def _with_rate(table: pd.DataFrame) -> pd.DataFrame:
    hours = table.hours_without.where(table.hours_without > 0)
    return table.assign(hours_without=hours, false_alarms_per_hour=table.false_marks / hours)


def _by_site(files: pd.DataFrame) -> pd.DataFrame:
    present = files.present.astype(bool)
    flagged = files.flagged.astype(bool)
    counts = dict(zip(COUNTS, (present & flagged, present & ~flagged, ~present & flagged, ~present), strict=True))
    table = pd.DataFrame(counts).assign(hours_without=files.hours * ~present)
    return _with_rate(table.assign(false_marks=files.marks * (~present & flagged)).groupby(files.site).sum())


def _share(count: int, total: int) -> str:
    """With Clopper and Pearson's interval."""
    low, high = binomtest(count, total).proportion_ci()
    return f"{count / total:.0%}, 95% interval {100 * low:.0f} to {high:.0%}"


def _per_hour(alarms: float, hours: float) -> str:
    rate = alarms / hours
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"


def _held_out_in_words(table: pd.DataFrame, name: str) -> str:
    hits, misses, alarms, without = map(int, table[COUNTS].sum())
    hours = table.hours_without.sum()
    found = "No held-out file has the target, so misses are not known."
    if total := hits + misses:
        found = (
            f"Of {count_of(total, 'held-out file')} with the target, '{name}' found {hits:,} "
            f"({_share(hits, total)}) and missed {misses:,}."
        )
    if not without:
        return f"{found} None was labelled as without it, so false alarms are not known."
    rate = f", with {_per_hour(table.false_marks.sum(), hours)} false marks per hour" if hours else ""
    return f"{found} Of {without:,} without it, it flagged {alarms:,} ({_share(alarms, without)}){rate}."


def rates_in_words(results: Results, *, advising: bool = True) -> str:
    """For all sites together."""
    table = _by_site(_held_out_files(results))
    if table.empty:
        return f"{NOT_KNOWN} {TO_KNOW}" if advising else NOT_KNOWN
    rule = results.choices.rule
    unused = not rule.trusts_marks and (rule.confirmed_only or not results.measured_marks)
    lead = (
        "" if rule.confirmed_only else "No number of marks has been shown to be right 95% of the time in this survey. "
    )
    lead += "Only what people said counts as a detection. "
    return lead * unused + _held_out_in_words(table, _rule_tested(results).name)


def rates_by_site_in_words(results: Results) -> str:
    table = _by_site(_held_out_files(results))
    if set(table.index) <= {NO_SITE}:
        return ""
    named = table if len(table) <= SITES_NAMED else table[table.misses + table.false_alarms > 0]
    if named.empty:
        return f"There was no miss or false alarm at any of {len(table):,} sites."
    named = named.sort_values(["false_alarms", "misses"], ascending=False, kind="stable").head(SITES_NAMED)
    each = [
        f"{row.Index}: {row.hits}, {row.misses}, {row.false_alarms}"
        + (
            f" ({_per_hour(row.false_marks, row.hours_without)} false marks per hour)"
            if row.false_alarms_per_hour > 0
            else ""
        )
        for row in named.sort_index().itertuples()
    ]
    which = "" if len(named) == len(table) else f", at the {len(named)} of {len(table):,} with most errors,"
    return f"Hits, misses and false alarms by site{which} were {'; '.join(each)}."


def _length(seconds: float) -> str:
    return f"{seconds / 60:,.0f} minutes" if seconds >= 120 else f"{seconds:.0f} s"


def cautions(results: Results, *, in_full: bool = True) -> list[str]:
    """Reasons why the rates may not hold in this survey. Without ``in_full``, only the serious ones."""
    held_out = results.saved.held_out
    if not held_out or results.choices.rule.confirmed_only:
        return []
    whose = "The held-out files are from the model's training, not from this survey, which may fare worse."
    notes = [whose] * (in_full and results.trained_elsewhere)
    if not results.choices.rule.trusts_marks:  # the measured rule allows for the threshold and the length
        return notes
    if (threshold := results.saved.model.threshold) > results.choices.rule.marks:
        notes.append(
            f"For '{results.saved.target}', yes was taken to mean at least {threshold} segments, so a file labelled "
            f"no may rightly have a few marks. The rule that matches the labels is 'at least {threshold} marks'."
        )
    then = float(np.median(held_out.seconds))
    now = float(results.used_files.seconds.median())
    if max(then, now) > OTHER_LENGTH * min(then, now):
        notes.append(
            f"The held-out files last about {_length(then)}, but these about {_length(now)}. The rates hold only for "
            "files of the same length: a longer one is more likely to be flagged, rightly or wrongly."
        )
    return notes


def pooled_rates(table: pd.DataFrame) -> pd.DataFrame:
    """The export's table, with each species' sites together."""
    return _with_rate(table.groupby("species", sort=False)[SUMS].sum()).reset_index()


class ErrorRates(Summariser):
    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        table = _by_site(_held_out_files(results)).round({"hours_without": 6, "false_alarms_per_hour": 3}).reset_index()
        more = {
            "rule": _rule_tested(results).name,
            "cutoff": results.saved.cutoff,
            "false_marks": table.pop("false_marks"),
        }
        return Summary(table.assign(**more), cautions(results))
