"""The table of events, and events as a sound editor shows them."""

from __future__ import annotations

import pandas as pd

from gmil_core.exports.export import Part, TableExport
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.events import clock_times, event_table
from gmil_core.summaries.results import Results


def events_as_played(one: Part, results: Results) -> pd.DataFrame:
    """One file's events where a sound editor shows them, which for a time-expanded file is later and lower."""
    tables = [event_table(each).assign(species=each.saved.target) for each in one]
    events = pd.concat([table for table in tables if len(table)] or tables).sort_values("start_s", kind="stable")
    factor = expansion_or_one(results.sites_and_times.source.paths.get(one[0].segments.names[0]))
    events[["start_s", "end_s"]] *= factor
    events[["low_hz", "high_hz"]] /= factor
    return events


class EventTable(TableExport):
    label = "events (CSV)"
    file_name = "events.csv"
    about = "Marked segments that touch, merged into one row."
    medium = AUDIO

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        events = event_table(part)
        sites = []
        times = []
        for name, starts in events.groupby("file", sort=False).start_s:
            sites += [results.sites_and_times.site(name)] * len(starts)
            times += clock_times(name, starts.to_numpy(), results.sites_and_times)
        return events.assign(species=part.saved.target, site=sites, datetime=times)
