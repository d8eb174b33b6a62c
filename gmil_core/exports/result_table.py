"""A table that sums up the survey: a little is gathered from each part, and the table is made at the end."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from gmil_core.disk import replacing
from gmil_core.exports.export import Export, Part, Results, Sink
from gmil_core.exports.tally import add_rows
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.pipeline.annotation import Annotation


@dataclass(frozen=True)
class Summary:
    """``notes`` say what was left out, and what else a reader must know."""

    table: pd.DataFrame
    notes: Sequence[str] = ()

    def csv(self) -> bytes:
        return csv_bytes(self.table, missing="NA")


class ResultTable(Export):
    section = "Results"
    heeds: ClassVar[Sequence[str]] = ("rule",)

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        """What it needs of these files' segments, beyond the tally in ``results``."""
        return pd.DataFrame()

    @abstractmethod
    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary: ...

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Results]) -> Summary:
        summaries = list(map(self.of_species, gathered, every))
        tables = [each.table.assign(species=own.saved.target) for each, own in zip(summaries, every, strict=True)]
        table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
        table.insert(0, "species", table.pop("species"))
        return Summary(table, list(dict.fromkeys(note for each in summaries for note in each.notes)))

    def details(self, every: Sequence[Results]) -> str:
        self.check_visits(every[0].visits)
        return every[0].choices.in_words(self.heeds)

    def summary(self, whole: Part, every: Sequence[Results]) -> Summary:
        self.check_visits(every[0].visits)
        return self.of_all(list(map(self.gather, whole, every)), every)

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
        commits.enter_context(replacing(path)).write_bytes(summary.csv())
