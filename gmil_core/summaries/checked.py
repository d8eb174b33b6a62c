"""One species as people's labels and checks show it, with BirdNET's candidates if there are any, and no model."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.by_identity import ByIdentity
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.media.audio.reading.lengths import length_of
from gmil_core.media.medium import Medium
from gmil_core.media.sources.headers import header_info_of
from gmil_core.media.sources.source import Source
from gmil_core.metadata.schedule import DAY_S, schedule_of, season_starts
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.exploring.order import CLIPS_FOR_A_SITE, in_rounds
from gmil_core.pipeline.measuring.validation import Validation
from gmil_core.summaries.choices import Choices
from gmil_core.summaries.records import NO_MODEL, Records, copies_among

NO_CANDIDATES = pd.DataFrame({"file": [], "start_s": [], "end_s": [], "confidence": []}).astype({"file": object})


def _seconds(source: Source) -> dict[str, float]:
    """Of each file that can be used."""
    paths = source.of_medium(source.medium)
    if source.medium.in_sequence:
        return {name: length.duration_s for name, path in paths.items() if not (length := length_of(path)).fault}
    return {name: 0.0 for name in source.names if name not in paths or not header_info_of(paths[name]).fault}


@lru_cache(maxsize=2)
def _effort(sites_and_times: SitesAndTimes, contents: ByIdentity) -> pd.DataFrame:
    seconds = _seconds(sites_and_times.source)
    copies = copies_among({name: contents.thing.get(name) for name in seconds}, sites_and_times, {})
    table = pd.DataFrame({"seconds": list(seconds.values()), "copy": copies}, pd.Index(list(seconds), dtype=object))
    files = schedule_of(sites_and_times).files.loc[table.index]
    days = (files.start // DAY_S).dropna()
    seasons = pd.Series(season_starts(days.to_numpy()), days.index).reindex(table.index, fill_value=-1)
    return table.astype({"copy": bool}).assign(site_season=files.groupby([files.site, seasons]).ngroup())


@dataclass(eq=False)
class CheckedRecords(Records):
    """``candidates`` are most confident first, with their ``answers``. BirdNET listened to the ``searched`` files.

    ``checked_files`` hold a yes on a segment, from a model that has gone.
    """

    name: str
    sites_and_times: SitesAndTimes
    files: FileIndex
    said: Labelling
    candidates: pd.DataFrame = field(default_factory=lambda: NO_CANDIDATES)
    answers: Array = field(default_factory=lambda: np.zeros(0, np.int8))
    searched: Collection[str] = ()
    verdicts: Sequence[Verdict] = ()
    checked_files: Collection[str] = ()
    scientific: str = ""
    choices: Choices = field(default_factory=Choices)

    @property
    def target(self) -> str:
        return self.name

    @property
    def medium(self) -> Medium:
        return self.sites_and_times.source.medium

    @property
    def learned(self) -> str:
        return NO_MODEL

    @property
    def marks_hold(self) -> bool:
        return False

    @cached_property
    def validation(self) -> Validation:
        return Validation(self.candidates, self.answers)

    @cached_property
    def _people(self) -> pd.DataFrame:
        """Each file's effort, and what people said of it."""
        table = _effort(self.sites_and_times, ByIdentity(self.files.contents))
        yes, no = ([name for name, each in self.said.labels.items() if each.present == now] for now in (True, False))
        placed = [name for (name, _), label in self.said.within.items() if label.present]
        confirmed = table.index.isin([*yes, *placed, *self.checked_files])
        return table.assign(
            labelled_yes=table.index.isin(yes), labelled_no=table.index.isin(no) & ~confirmed, confirmed=confirmed
        )

    @cached_property
    def clips(self) -> pd.DataFrame:
        """The candidates that may still be right. A ``sure`` one passes the measured threshold.

        A site's weaker candidates are dropped once its best ones have all been rejected. Those below a threshold
        are dropped where the species is known to be, as a model's low scores are.
        """
        people = self._people
        clips = self.candidates.assign(answer=self.answers)
        clips = clips[clips.file.isin(people.index[~(people.labelled_no | people["copy"])])]
        threshold = np.nan if self.choices.rule.confirmed_only else self.validation.threshold.high
        clips = clips.assign(
            site_season=clips.file.map(people.site_season),
            sure=(clips.confidence >= threshold) & (clips.answer == UNKNOWN),
        )
        is_found = clips.site_season.isin([*people.site_season[people.confirmed], *clips.site_season[clips.sure]])
        is_best = in_rounds(clips[~is_found], ["site_season"])["round"] < CLIPS_FOR_A_SITE
        kept = (is_found & (clips.sure | np.isnan(threshold))) | clips.index.isin(is_best.index[is_best])
        return clips.assign(site_is_found=is_found)[(kept | self.choices.rule.trusts_marks) & (clips.answer != NO)]

    def tally(self) -> pd.DataFrame:
        people = self._people
        clips = self.clips

        def count(chosen: pd.Series) -> pd.Series:
            return clips.file[chosen].value_counts().reindex(people.index, fill_value=0)

        table = people.drop(columns="site_season").assign(
            marks=count(clips.answer.isin([UNKNOWN, UNSURE, YES])),
            to_check=count(clips.answer == UNKNOWN),
            sure=count(clips.sure),
        )
        return table[table.index.isin(self.searched) | table.confirmed | table.labelled_no]

    def moments(self, part: Annotation | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        tally = self.all_files.drop(columns=[*schedule_of(self.sites_and_times).files.columns, "hours"])
        heard = [(name, place[0]) for (name, place), label in self.said.within.items() if label.present]
        yeses = pd.DataFrame(heard, columns=["file", "start_s"]).assign(mark=False, yes=True)
        moments = pd.concat([self.clips[["file", "start_s"]].assign(mark=True, yes=self.clips.sure), yeses])
        moments = moments.astype({"start_s": float, "mark": bool, "yes": bool})
        moments["number"] = tally.index.get_indexer(moments.pop("file"))
        return tally, moments[moments.number >= 0]

    @cached_property
    def detected(self) -> pd.Series:
        files = self.used_files
        rule = self.choices.rule
        return files.confirmed | (files.marks >= rule.marks if rule.trusts_marks else files.sure > 0)

    @cached_property
    def unsettled(self) -> pd.Series:
        return (self.used_files.marks > 0) & ~self.detected & (not self.choices.rule.trusts_marks)
