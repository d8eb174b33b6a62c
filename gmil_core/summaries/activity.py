"""Marks per hour recorded, by hour of the day and by date."""

from __future__ import annotations

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from gmil_core.bags import Array, offsets_of, positions_within, sum_within
from gmil_core.errors import InputError, sentences
from gmil_core.metadata.schedule import DAY_S, GIVE_TIMES, HOUR_S, as_dates, left_out, on_utc, schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary, how_to_unlock
from gmil_core.summaries.tally import comparable_marks

OVERRUN_S = 1.0  # a recording that ends so soon after the hour does not make the next one a recorded hour


def with_rates(table: pd.DataFrame) -> pd.DataFrame:
    """Where nothing was recorded, the marks are missing and not 0."""
    marks = table.marks.where(table.hours_recorded > 0)
    rates = (marks / table.hours_recorded).round(3)
    return table.assign(hours_recorded=table.hours_recorded.round(6), marks=marks.astype("Int64"), marks_per_hour=rates)


def pooled_activity(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Of all the table's sites together."""
    sums = table.groupby(["species", column], sort=False)[["hours_recorded", "marks"]].sum(min_count=1)
    return with_rates(sums.astype(float)).reset_index()


class Activity(Summariser):
    """Time on the local clock is cut into periods of ``period_s``, and each recording is shared among its own."""

    period_s: ClassVar[int]
    column: ClassVar[str]
    needs: ClassVar[str]

    @abstractmethod
    def placed(self, files: pd.DataFrame) -> pd.Series:
        """Which files are dated well enough."""

    @abstractmethod
    def rows_for(self, periods: Array) -> Array:
        """The row of the table in which each period counts."""

    @abstractmethod
    def all_rows(self, recorded: Array) -> Array:
        """These rows and the gaps among them."""

    def named(self, rows: Array) -> Array:
        return rows

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        sites_and_times.check_times()
        if not self.placed(schedule_of(sites_and_times).files).any():
            raise InputError(
                sentences(f"No file has {self.needs}, so there is no activity by {self.column}.", GIVE_TIMES)
            )

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        schedule = schedule_of(results.sites_and_times)
        files = schedule.joined(results.tally_of_latest(part))
        placed = (self.placed(files) & ~files["copy"]).to_numpy()
        begin = np.where(placed, files.start, 0)
        end = begin + files.hours.to_numpy() * HOUR_S
        first = (begin // self.period_s).astype(int)
        last = np.maximum(first, (end - OVERRUN_S) // self.period_s).astype(int)

        counts = (last - first + 1) * placed
        pieces = offsets_of(counts)
        owners = np.repeat(np.arange(len(files)), counts)
        periods = first[owners] + positions_within(pieces)
        piece_ends = np.where(periods == last[owners], end[owners], (periods + 1) * self.period_s)
        seconds = piece_ends - np.maximum(begin[owners], periods * self.period_s)

        rule = results.choices.rule
        counted = part.all_verdicts == 1 if rule.confirmed_only else comparable_marks(part)
        enough = sum_within(counted, part.segments.offsets) >= rule.marks
        rows = np.flatnonzero(counted & np.repeat(placed & enough, part.segments.sizes))
        within = np.searchsorted(part.segments.offsets, rows, side="right") - 1
        times = begin[within] + part.segments.boxes[rows, 0]
        marked_periods = np.minimum(times // self.period_s, last[within]).astype(int)
        marks = np.bincount(pieces[within] + marked_periods - first[within], minlength=len(owners))

        columns = {"site": files.site.array[owners], "row": self.rows_for(periods)}
        table = pd.DataFrame(columns | {"hours_recorded": seconds / HOUR_S, "marks": marks})
        return table.groupby(["site", "row"], as_index=False).sum()

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        sums = gathered.groupby(["site", "row"]).sum()
        rows = {site: self.all_rows(own.to_numpy()) for site, own in gathered.groupby("site").row}
        sites = np.repeat(np.array(list(rows), object), [len(own) for own in rows.values()])
        wanted = pd.MultiIndex.from_arrays([sites, np.concatenate([np.zeros(0, int), *rows.values()])])
        table = sums.reindex(wanted, fill_value=0).rename_axis(["site", self.column]).reset_index()
        table[self.column] = self.named(table[self.column].to_numpy())
        files = results.used_files
        notes = left_out(files.index[~self.placed(files)], f"the activity by {self.column}", self.needs)
        if results.choices.rule.confirmed_only:
            notes.append("Activity counts only confirmed segments, so it also shows where people chose to listen.")
        elif not results.marks_hold:
            table["marks"] = np.nan
            notes.append(how_to_unlock(results, "activity"))
        return Summary(with_rates(table), notes + on_utc(results.sites_and_times))


class ActivityByHour(Activity):
    period_s = HOUR_S
    column = "hour"
    needs = "a time of day"

    def placed(self, files: pd.DataFrame) -> pd.Series:
        return files.has_clock

    def rows_for(self, periods: Array) -> Array:
        return periods % 24

    def all_rows(self, recorded: Array) -> Array:
        return np.arange(24)


class ActivityByDate(Activity):
    period_s = DAY_S
    column = "date"
    needs = "a date"

    def placed(self, files: pd.DataFrame) -> pd.Series:
        return files.start.notna()

    def rows_for(self, periods: Array) -> Array:
        return periods

    def all_rows(self, recorded: Array) -> Array:
        return np.arange(recorded.min(), recorded.max() + 1)

    def named(self, rows: Array) -> Array:
        return as_dates(rows)
