"""The summaries of a survey, as tables to download."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import ClassVar

import pandas as pd

from gmil_core.exports.export import Export, Part, Sink
from gmil_core.formats.manifest import owned_file
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.photo.medium import PHOTO
from gmil_core.summaries.activity import ActivityByDate, ActivityByHour, ActivityBySun
from gmil_core.summaries.bouts import Bouts
from gmil_core.summaries.cover import Cover
from gmil_core.summaries.detections import ByDate
from gmil_core.summaries.error_rates import ErrorRates
from gmil_core.summaries.histories import Histories
from gmil_core.summaries.presence import Presence
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser
from gmil_core.summaries.tally import add_rows


class ResultTable(Summariser, Export):
    heeds: ClassVar[Sequence[str]] = ("rule",)

    def details(self, every: Sequence[Results]) -> str:
        self.check_sites_and_times(every[0].sites_and_times)
        return every[0].choices.in_words(self.heeds)

    def download(self, whole: Part, every: Sequence[Results]) -> bytes:
        return self.summary(whole, every).csv()

    @contextmanager
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> Iterator[Sink]:
        gathered: list[list[pd.DataFrame]] = [[] for _ in every]

        def take(part: Part) -> None:
            for own, annotation, results in zip(gathered, part, every, strict=True):
                add_rows(own, self.gather(annotation, results))

        yield take
        summary = self.of_all([pd.concat(own, ignore_index=True) for own in gathered], every)
        every[0].notices.extend(summary.notes)
        commits.enter_context(owned_file(path)).write_bytes(summary.csv())


class BoutTable(Bouts, ResultTable):
    label = "bouts (CSV)"
    file_name = "bouts.csv"
    about = "Events with no more than the gap between them, as one row. A bout can run on into the site's next file."
    medium = AUDIO
    heeds = ("bout_gap_s",)


class PresenceTable(Presence, ResultTable):
    label = "species by site (CSV)"
    file_name = "presence.csv"
    about = "Whether each species was found at each site, how surely, and the site's coordinates."


class ActivityByHourTable(ActivityByHour, ResultTable):
    label = "activity by hour (CSV)"
    file_name = "activity_by_hour.csv"
    about = "The share of recordings with the species, and its interval, by site and hour of the day."
    medium = AUDIO


class ActivityByDateTable(ActivityByDate, ResultTable):
    label = "activity by date (CSV)"
    file_name = "activity_by_date.csv"
    about = "The same by site and date."
    medium = AUDIO


class ActivityBySunTable(ActivityBySun, ResultTable):
    label = "activity by the sun (CSV)"
    file_name = "activity_by_sun.csv"
    about = "The same by site, and by hours before or after sunrise or sunset."
    medium = AUDIO


class CoverTable(Cover, ResultTable):
    label = "cover by site (CSV)"
    file_name = "cover.csv"
    about = "The mean percent cover in each site's photos, with a 95% interval where measuring checks give one."
    medium = PHOTO


class HistoryTable(Histories, ResultTable):
    label = "histories (CSV)"
    file_name = "histories.csv"
    about = "Detection histories with effort and the sites' covariates, for unmarked and spOccupancy."
    heeds = ("rule", "occasion_days")


class ErrorRateTable(ErrorRates, ResultTable):
    label = "error rates (CSV)"
    file_name = "error_rates.csv"
    about = "Hits, misses and false alarms of the detection rule, by site, on held-out labelled files."


class DetectionTable(ByDate, ResultTable):
    label = "detections (CSV)"
    file_name = "detections.csv"
    about = (
        "Sites by dates, for occupancy models: 1 found, 0 recorded but not found, NA no usable file or not yet known."
    )
