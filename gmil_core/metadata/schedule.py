"""Where and when each file was made, as columns, and how long its recorder listened."""

from __future__ import annotations

from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.errors import Message, Option, count_of, name_some
from gmil_core.metadata.sites_and_times import SitesAndTimes

NO_SITE = "unknown site"
HOUR_S = 3600
DAY_S = 24 * HOUR_S
LONGEST_PAUSE_DAYS = 120  # after a longer one at every site, a new season begins
EPOCH = datetime(1970, 1, 1)
GIVE_SITES = Message(
    "Keep each site's files in a folder of its own, or give a sheet with 'file' and 'site' under ",
    Option("--metadata"),
    ".",
)
GIVE_TIMES = Message(
    "Keep the recorders' file names, such as 20260503_053000.WAV, "
    "or give a sheet with 'file', 'date' and 'time' under ",
    Option("--metadata"),
    ".",
)


class Schedule:
    """In ``files``, `start` is in seconds from 1970 on the local clock, and `offset` is that clock's lead on UTC."""

    def __init__(self, sites_and_times: SitesAndTimes) -> None:
        names = list(dict.fromkeys(sites_and_times.source.names))
        start, offset = np.full((2, len(names)), np.nan)
        has_clock = np.zeros(len(names), bool)
        for file, name in enumerate(names):
            if moment := sites_and_times.dating(name).moment:
                start[file] = (moment.time.replace(tzinfo=None) - EPOCH).total_seconds()
                has_clock[file] = moment.has_clock
                offset[file] = np.nan if (lead := moment.time.utcoffset()) is None else lead.total_seconds()
        sites = [sites_and_times.site(name) or NO_SITE for name in names]
        columns = {"site": sites, "start": start, "has_clock": has_clock, "offset": offset}
        self.files = pd.DataFrame(columns, pd.Index(names, dtype=object))

    @property
    def has_sites(self) -> bool:
        return bool((self.files.site != NO_SITE).any())

    def joined(self, tally: pd.DataFrame) -> pd.DataFrame:
        """The tally's files with their sites and times, and the `hours` of listening, to which a copy adds none."""
        return tally.join(self.files).assign(hours=tally.seconds * ~tally["copy"] / HOUR_S)


@lru_cache(maxsize=4)
def schedule_of(sites_and_times: SitesAndTimes) -> Schedule:
    return Schedule(sites_and_times)


def as_dates(days: Array) -> Array:
    """Days from 1970, in ISO 8601."""
    return np.asarray(days, int).astype("datetime64[D]").astype(str)


def season_starts(days: Array, longest_pause: int = LONGEST_PAUSE_DAYS) -> Array:
    """For each of the days on which anything was recorded, the first day of its season."""
    recorded = np.unique(days)
    firsts = recorded[np.diff(recorded, prepend=-np.inf) > longest_pause]
    return firsts[np.searchsorted(firsts, days, side="right") - 1]


def left_out(names: pd.Index, of: str, lacking: str) -> list[str]:
    if names.empty:
        return []
    return [f"Left out of {of} for want of {lacking}: {count_of(len(names), 'file')} ({name_some(names, 2)})."]


def on_utc(sites_and_times: SitesAndTimes) -> list[str]:
    """A caution, where times were not converted to the sites' own."""
    if not (count := sum(map(sites_and_times.is_left_on_utc, sites_and_times.source.names))):
        return []
    return [
        Message(
            f"The clock is on UTC in {count_of(count, 'file')}. If that is not local time, "
            "give a sheet with 'site' and 'utc_offset' under ",
            Option("--metadata"),
            ".",
        )
    ]
