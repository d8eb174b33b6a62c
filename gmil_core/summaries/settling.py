"""What must be checked to settle the sites, or the days at a site, that are not yet known."""

from __future__ import annotations

import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.pipeline.exploring.order import in_rounds
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.presence import seasons_of
from gmil_core.summaries.records import Records
from gmil_core.summaries.survey_days import day_of, runs_by_night


def open_files(records: Records, *, by_day: bool) -> pd.Series:
    """The marked files of the sites, or of the days at a site, that are not yet known, each with its group."""
    files = records.used_files
    period = day_of(files, by_night=runs_by_night([records])) if by_day else seasons_of(records).loc[files.index]
    groups = files.groupby([files.site, period]).ngroup().dropna()
    return groups[records.unsettled.loc[groups.index] & ~groups.isin(groups.reindex(files.index[records.detected]))]


def clips_to_settle(records: CheckedRecords, *, by_day: bool) -> pd.DataFrame:
    """A yes settles the rest of its `group`."""
    groups = open_files(records, by_day=by_day)
    clips = records.clips[(records.clips.answer == UNKNOWN) & records.clips.file.isin(groups.index)]
    return in_rounds(clips.assign(group=records.target + "/" + clips.file.map(groups).astype(str)), ["group"])
