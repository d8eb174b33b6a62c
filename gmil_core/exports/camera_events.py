"""One row for each of a camera trap's events."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.errors import count_of
from gmil_core.exports.result_tables import ResultTable
from gmil_core.media.photo.medium import PHOTO
from gmil_core.metadata.camera_events import camera_events
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summary


class CameraEventTable(ResultTable):
    label = "camera events (CSV)"
    file_name = "camera_events.csv"
    about = "Frames that a camera took with only short pauses between them, as one row with its likeliest frame."
    medium = PHOTO
    heeds = ("rule", "event_gap_s")

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        best = np.maximum.reduceat(part.posterior, part.segments.offsets[:-1])
        return pd.DataFrame({"file": part.segments.names, "score": best})

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        files = results.used_files
        frames = files.assign(
            event=camera_events(results.sites_and_times, results.choices.event_gap_s),
            score=gathered.set_index("file").score,
            time=pd.to_datetime(files.start.where(files.has_clock), unit="s").dt.strftime("%Y-%m-%dT%H:%M:%S"),
            marked=files.marks > 0,
            detected=results.detected,
            unsettled=results.unsettled,
        ).sort_values("start", kind="stable")
        events = frames.groupby("event")
        table = events.agg(
            site=("site", "first"),
            start=("time", "first"),
            end=("time", "last"),
            frames=("site", "size"),
            marked_frames=("marked", "sum"),
            best_file=("score", "idxmax"),
            best_score=("score", "max"),
        )
        found = events.detected.any()
        table["detected"] = found.astype("Int8").mask(events.unsettled.any() & ~found)
        undated = int(frames.time.isna().sum())
        notes = [f"For want of a clock time, each of {count_of(undated, 'photo')} is an event by itself."]
        return Summary(table.reset_index(), notes * bool(undated))
