"""A table that sums up the survey: a little is gathered from each part, and the table is made at the end."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from gmil_core.errors import Message, Option, count_of
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.records import Records
from gmil_core.summaries.results import Results


@dataclass(frozen=True)
class Summary:
    """``notes`` say what was left out, and what else a reader must know. ``pooled`` has all the sites together."""

    table: pd.DataFrame
    notes: Sequence[str] = ()
    pooled: pd.DataFrame = field(default_factory=pd.DataFrame)

    def csv(self) -> bytes:
        return csv_bytes(self.table, missing="NA")


def judgements(every: Sequence[Records]) -> dict[str, str]:
    return {results.target: results.learned for results in every}


def how_to_unlock(results: Results, what: str) -> str:
    """For amounts that are withheld."""
    failed = results.measurement.survey or results.saved.model.summary.judgement.answer == "no"
    reason = (
        "have not been shown to be mostly right. Teach it with more checks, and then make"
        if failed
        else "have never been measured. Make"
    )
    return Message(
        f"No {what} is given for '{results.saved.target}', as its marks {reason} about 100 measuring checks. "
        "To use the marks as they are, ask for ",
        Option("--rule", "any"),
        ".",
    )


def how_to_settle(results: Records, units: pd.Series, noun: str) -> list[str]:
    """``units`` gives each file's site or occasion."""
    files = results.used_files.loc[units.index]
    found = results.detected.loc[units.index].groupby(units).transform("any")
    unsettled = results.unsettled.loc[units.index] & ~found
    if not (count := units[unsettled].nunique()):
        return []
    verb = "is" if count == 1 else "are"
    return [
        f"For '{results.target}', {count_of(count, noun)} with only unchecked marks {verb} "
        f"not yet known. Settling that takes {count_of(count, 'check')} if the best mark of each is right, and "
        f"{files.to_check[unsettled].sum():,} if none is."
    ]


class Summariser(ABC):
    needs_model: ClassVar[bool] = True  # else it takes any ``Records``, and None for a part where there is no model

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:  # noqa: B027 (some need no sites or times)
        """Refuse before the work, if the sites and times will not do."""

    def gather(self, part: Any, results: Any) -> pd.DataFrame:
        """What it needs of these files' segments, beyond the tally in ``results``."""
        return pd.DataFrame()

    @abstractmethod
    def of_species(self, gathered: pd.DataFrame, results: Any) -> Summary: ...

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Any]) -> Summary:
        summaries = list(map(self.of_species, gathered, every))
        tables = [each.table.assign(species=own.target) for each, own in zip(summaries, every, strict=True)]
        table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
        table.insert(0, "species", table.pop("species"))
        table["learned"] = table.species.map(judgements(every))
        return Summary(table, list(dict.fromkeys(note for each in summaries for note in each.notes)))

    def summary(self, whole: Sequence[Annotation | None], every: Sequence[Records]) -> Summary:
        self.check_sites_and_times(every[0].sites_and_times)
        return self.of_all(list(map(self.gather, whole, every)), every)
