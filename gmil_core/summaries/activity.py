"""The share of recordings with a species: by hour of the day, by date, and around sunrise and sunset."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from gmil_core.bags import Array, offsets_of, positions_within
from gmil_core.errors import InputError, Message, sentences
from gmil_core.metadata.positions import GIVE_POSITIONS, positions_of
from gmil_core.metadata.schedule import DAY_S, GIVE_TIMES, HOUR_S, as_dates, left_out, on_utc, schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.sun import EVENTS, hours_after_sun
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.records import Records
from gmil_core.summaries.results import Results
from gmil_core.summaries.shares import COUNTS, SHARES, shares_by
from gmil_core.summaries.summary import Summariser, Summary, how_to_unlock, judgements

OVERRUN_S = 1.0  # a recording that ends so soon after the hour does not make the next one a recorded hour
SHORT_S = 600  # a recording up to this length counts once, where most of it lies
SUN_ROWS = 24  # for each event: from 12 hours before it to 12 after


def _with_rates(table: pd.DataFrame) -> pd.DataFrame:
    """Where nothing was recorded, the marks are missing and not 0."""
    marks = table.marks.where(table.hours_recorded > 0)
    rates = (marks / table.hours_recorded).round(3)
    return table.assign(hours_recorded=table.hours_recorded.round(6), marks=marks.astype("Int64"), marks_per_hour=rates)


def _judged(pieces: pd.DataFrame, results: Records) -> pd.DataFrame:
    """With each piece of a file as a recording that is a detection, is none, or is not yet known."""
    files = results.used_files.assign(detected=results.detected, unsettled=results.unsettled)
    pieces = pieces[pieces.file.isin(files.index)]
    files = files.loc[pieces.file].set_axis(pieces.index)
    by_file = pieces.groupby("file")
    is_longest = by_file.hours_recorded.rank(method="first", ascending=False) == 1
    is_short = files.seconds <= SHORT_S
    counts = is_longest | (~is_short & (pieces.hours_recorded * HOUR_S >= SHORT_S / 2))
    is_whole = is_short | (by_file.row.transform("size") == 1)
    found = files.detected & (is_whole | (pieces.yeses > 0) | ((pieces.marks > 0) & results.marks_detect))
    # A label for the whole of a long file does not say when.
    may_hold = is_whole | (pieces.marks > 0) | (files.labelled_yes & ~found.groupby(pieces.file).transform("any"))
    unknown = ~found & (files.detected | files.unsettled) & may_hold
    return pieces.assign(
        site=files.site,
        visit=files.groupby([files.site, files.start // DAY_S]).ngroup(),
        **dict(zip(COUNTS, (counts, counts & found, counts & unknown), strict=True)),
    )


class Activity(Summariser):
    """Time on the local clock is cut into periods of ``period_s``, and each recording is shared among its own."""

    needs_model = False
    period_s: ClassVar[int]
    column: ClassVar[str]
    needs: ClassVar[str]
    mend: ClassVar[str] = GIVE_TIMES

    @abstractmethod
    def placed(self, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> pd.Series:
        """Which files are dated well enough."""

    @abstractmethod
    def rows_for(self, times: Array, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> Array:
        """The row of the table in which each time counts, or -1. Each has its file's row of the schedule."""

    def all_rows(self, recorded: Array) -> Array:
        """These rows and the gaps among them."""
        return np.arange(recorded.min(), recorded.max() + 1)

    def named(self, rows: Array) -> dict[str, Array]:
        return {self.column: rows}

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        sites_and_times.check_times()
        if not self.placed(schedule_of(sites_and_times).files, sites_and_times).any():
            raise InputError(
                sentences(f"No file has {self.needs}, so there is no activity by {self.column}.", self.mend)
            )

    def gather(self, part: Annotation | None, results: Records) -> pd.DataFrame:
        tally, moments = results.moments(part)
        files = schedule_of(results.sites_and_times).joined(tally)
        placed = (self.placed(files, results.sites_and_times) & ~files["copy"]).to_numpy(bool)
        begin = np.where(placed, files.start, 0)
        end = begin + files.hours.to_numpy() * HOUR_S
        first = (begin // self.period_s).astype(int)
        last = np.maximum(first, (end - OVERRUN_S) // self.period_s).astype(int)
        counts = (last - first + 1) * placed
        pieces = offsets_of(counts)
        owners = np.repeat(np.arange(len(files)), counts)
        periods = first[owners] + positions_within(pieces)
        starts = np.maximum(begin[owners], periods * self.period_s)
        ends = np.where(periods == last[owners], end[owners], (periods + 1) * self.period_s)

        moments = moments[placed[moments.number]]
        within = moments.number.to_numpy()
        heard_in = np.minimum((begin[within] + moments.start_s.to_numpy()) // self.period_s, last[within]).astype(int)
        heard_in += pieces[within] - first[within]
        middles = np.minimum((starts + ends) / 2, (periods + 1) * self.period_s - 1e-3)
        table = pd.DataFrame(
            {
                "file": files.index[owners],
                "row": self.rows_for(middles, files.iloc[owners], results.sites_and_times),
                "hours_recorded": (ends - starts) / HOUR_S,
                "marks": np.bincount(heard_in, moments.mark, len(owners)),
                "yeses": np.bincount(heard_in, moments.yes, len(owners)),
            }
        )
        return table[table.row != -1].groupby(["file", "row"], as_index=False).sum()

    def _table(self, pieces: pd.DataFrame, withheld: Mapping[str, list[str]], every: Sequence[Records]) -> pd.DataFrame:
        keys = ["species", "site", "row"]
        by_site = pieces.groupby(keys[:2], observed=True).row
        rows = [(*site, row) for site, own in by_site for row in self.all_rows(own.to_numpy())]
        wanted = pd.MultiIndex.from_frame(pd.DataFrame(rows, columns=keys))
        sums = pieces.groupby(keys)[["hours_recorded", "marks"]].sum().reindex(wanted, fill_value=0)
        shares = shares_by(pieces, keys).reindex(wanted).fillna(dict.fromkeys(COUNTS, 0))
        table = _with_rates(sums).join(shares.astype(dict.fromkeys(COUNTS, int))).reset_index()
        table["species"] = np.array([each.target for each in every], object)[table.species.to_numpy(int)]
        for column in ("marks", "marks_per_hour", *SHARES):
            table[column] = table[column].mask(table.species.isin(withheld[column]))
        named = pd.DataFrame(self.named(table.pop("row").to_numpy(int)))
        return table.iloc[:, :2].join([named, table.iloc[:, 2:]]).assign(learned=table.species.map(judgements(every)))

    def of_species(self, gathered: pd.DataFrame, results: Records) -> Summary:
        return self.of_all([gathered], [results])

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Records]) -> Summary:
        """In one table, as a survey may have a hundred species."""
        notes = []
        withheld = defaultdict[str, list[str]](list)
        for results in every:
            files = results.used_files
            notes += left_out(
                files.index[~self.placed(files, results.sites_and_times)], f"the activity by {self.column}", self.needs
            )
            columns = []
            if not isinstance(results, Results):
                columns = ["marks", "marks_per_hour"]
            elif results.choices.rule.confirmed_only:
                notes.append("Activity counts only what people confirmed, so it also shows where they chose to listen.")
            elif not results.marks_hold:
                all_labelled = (files.labelled_yes | files.labelled_no).all()
                columns = ["marks", "marks_per_hour", *([] if all_labelled else SHARES)]
                notes += [] if all_labelled else [how_to_unlock(results, "activity")]
            for column in columns:
                withheld[column].append(results.target)
        judged = map(_judged, gathered, every)
        pieces = pd.concat([own.assign(species=number) for number, own in enumerate(judged)], ignore_index=True)
        pooled = self._table(pieces.assign(site=""), withheld, every).drop(columns="site")
        return Summary(self._table(pieces, withheld, every), [*dict.fromkeys(notes), *self.cautions(every[0])], pooled)

    def cautions(self, results: Records) -> list[str]:
        return on_utc(results.sites_and_times)


class ActivityByHour(Activity):
    period_s = HOUR_S
    column = "hour"
    needs = "a time of day"

    def placed(self, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> pd.Series:
        return files.has_clock

    def rows_for(self, times: Array, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> Array:
        return (times // HOUR_S % 24).astype(int)

    def all_rows(self, recorded: Array) -> Array:
        return np.arange(24)


class ActivityByDate(Activity):
    period_s = DAY_S
    column = "date"
    needs = "a date"

    def placed(self, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> pd.Series:
        return files.start.notna()

    def rows_for(self, times: Array, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> Array:
        return (times // DAY_S).astype(int)

    def named(self, rows: Array) -> dict[str, Array]:
        return {self.column: as_dates(rows)}


class ActivityBySun(Activity):
    """Each time counts towards the nearer of sunrise and sunset."""

    period_s = 300
    column = "the sun"
    needs = "a time of day, a UTC offset and coordinates"
    mend = sentences(GIVE_POSITIONS, Message("Add 'utc_offset' to that sheet, if the files do not state theirs."))

    def placed(self, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> pd.Series:
        return files.has_clock & files.offset.notna() & files.site.isin(positions_of(sites_and_times).index)

    def rows_for(self, times: Array, files: pd.DataFrame, sites_and_times: SitesAndTimes) -> Array:
        places = np.column_stack([positions_of(sites_and_times).loc[files.site], files.offset])
        events, hours = hours_after_sun(times, places)
        is_near = np.abs(hours) < SUN_ROWS / 2  # not so in a polar summer or winter
        return np.where(is_near, events * SUN_ROWS + np.floor(hours) + SUN_ROWS // 2, -1).astype(int)

    def all_rows(self, recorded: Array) -> Array:
        by_event = (recorded[recorded // SUN_ROWS == event] for event in range(len(EVENTS)))
        return np.concatenate([Activity.all_rows(self, own) for own in by_event if len(own)])

    def named(self, rows: Array) -> dict[str, Array]:
        return {"event": np.array(EVENTS, object)[rows // SUN_ROWS], "hours_after": rows % SUN_ROWS - SUN_ROWS // 2}

    def cautions(self, results: Records) -> list[str]:
        return []  # the sun does not mind which clock is used
