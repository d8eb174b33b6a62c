"""Events joined into bouts, across the files of a site too."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.metadata.schedule import NO_SITE, schedule_of
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.events import clock_times, event_table
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary

ROUNDING_S = 1e-5
COLUMNS = ["site", "datetime", "duration_s", "file", "start_s", "end_file", "end_s", "events", "posterior"]


def _joined(spans: pd.DataFrame, gap_s: float) -> pd.DataFrame:
    """Spans on one `line` of time, from `begin` to `finish`. Bouts can be joined again with more of them."""
    spans = spans.sort_values(["line", "begin", "file"], kind="stable", ignore_index=True)
    reached = spans.groupby("line").finish.cummax().shift()
    bouts = spans.groupby(((spans.line != spans.line.shift()) | (spans.begin - reached > gap_s + ROUNDING_S)).cumsum())
    starts = bouts[["line", "begin", "file", "start_s"]].first()
    ends = spans.loc[bouts.finish.idxmax(), ["finish", "end_file", "end_s"]].set_axis(starts.index)
    return starts.join(ends).assign(events=bouts.events.sum(), posterior=bouts.posterior.max())


class Bouts(Summariser):
    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        events = event_table(part)[["file", "start_s", "end_s", "posterior"]]
        events = events.astype({"file": object, "start_s": float, "end_s": float, "posterior": float})
        schedule = schedule_of(results.sites_and_times)
        files = schedule.files.loc[events.file]
        on_clock = (files.has_clock & (files.site != NO_SITE)).to_numpy()
        zero = np.where(on_clock, files.start - files.offset.fillna(0), 0)
        spans = events.assign(
            line=np.where(on_clock, "at " + files.site, "in " + files.index),  # a file that cannot be placed is alone
            begin=zero + events.start_s,
            finish=zero + events.end_s,
            end_file=events.file,
            events=1,
        )
        return _joined(spans, results.choices.bout_gap_s)

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        bouts = _joined(gathered, results.choices.bout_gap_s)
        times = np.full(len(bouts), None)
        starts = bouts.start_s.to_numpy()
        for name, rows in bouts.groupby("file").indices.items():
            times[rows] = [time or None for time in clock_times(name, starts[rows], results.sites_and_times)]
        sites = schedule_of(results.sites_and_times).files.site.loc[bouts.file].array
        bouts = bouts.assign(site=sites, datetime=times, duration_s=(bouts.finish - bouts.begin).round(5))
        return Summary(bouts.sort_values("site", kind="stable")[COLUMNS])
