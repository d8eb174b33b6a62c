"""A camera trap's frames, grouped into events by their times."""

from __future__ import annotations

import pandas as pd

from gmil_core.metadata.schedule import NO_SITE, schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes

EVENT_GAP_S = 120.0


def camera_events(sites_and_times: SitesAndTimes, gap_s: float = EVENT_GAP_S) -> pd.Series:
    """For each file its event, counted from 1 by camera and time. A frame with no clock time is an event by itself.

    A camera is a site, or where no site is known, a folder.
    """
    files = schedule_of(sites_and_times).files
    folders = [name.rpartition("/")[0] for name in files.index]
    frames = files.assign(folder=pd.Series(folders, files.index).where(files.site == NO_SITE, ""))
    frames = frames.assign(start=files.start.where(files.has_clock)).sort_values(["site", "folder", "start"])
    goes_on = frames.groupby(["site", "folder"]).start.diff() <= gap_s
    return (~goes_on).cumsum().reindex(files.index)
