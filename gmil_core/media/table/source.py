"""A feature table as a source, whose bags stand for files."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array, rows_of
from gmil_core.errors import InputError, Message, Option, count_of, name_some
from gmil_core.formats.cells import find_column, is_unknown
from gmil_core.media.catalog import medium_named
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.sources.source import PrecomputedFeatures, Source
from gmil_core.media.table.reading import FeatureTable
from gmil_core.media.truth import Truth


@dataclass(frozen=True, kw_only=True)
class TableSource(Source):
    path: Path
    table: FeatureTable

    @property
    def names(self) -> list[str]:
        return self.table.names

    @cached_property
    def medium(self) -> Medium:
        return medium_named("table")

    @property
    def on_disk(self) -> dict[str, Path]:
        return {self.title: self.path}

    @property
    def other_columns(self) -> list[str]:
        return list(self.table.others)

    def holds(self, medium: Medium) -> bool:
        return medium == self.medium

    def precomputed(self) -> PrecomputedFeatures:
        bags = self.table.bags
        nowhere = np.zeros((bags.offsets[-1], 0))
        segments = Segments(self.medium, self.names, bags.offsets, nowhere, np.zeros((len(bags), 2)))
        return PrecomputedFeatures(segments, bags, self.table.columns)

    def _column(self, *names: str) -> Array | None:
        found = find_column(self.other_columns, names)
        return None if found is None else self.table.others[self.other_columns[found]]

    def sites(self, group: str | None) -> dict[str, str]:
        cells = self._column(group) if group else self._column("site", "group")
        return {} if cells is None else dict(zip(self.names, cells[self.table.bags.offsets[:-1]], strict=True))

    def column_truth(self, column: str) -> Truth:
        if (cells := self._column(column)) is None:
            others = name_some(self.other_columns, 12) or "none"
            raise InputError(f"The table has no column '{column}'. Its text columns are: {others}.")
        folded = np.array([cell.casefold() for cell in cells])
        blank = np.array([is_unknown(cell) for cell in cells])

        def label(segments: Segments, segmenter: Segmenter, positive: Collection[str]) -> Array:
            return np.where(blank, UNKNOWN, np.isin(folded, list(positive)))

        return Truth(sorted(set(cells[~blank])), label)

    @cached_property
    def _digests_of_bags(self) -> dict[str, str]:
        rows = zip(self.names, self.table.bags.split(self.table.bags.features), strict=True)
        return {name: hashlib.sha256(features.tobytes()).hexdigest() for name, features in rows}

    def contents(self, digests: Mapping[str, str]) -> Mapping[str, str]:
        return self._digests_of_bags

    def renamed(self, names: Mapping[str, str]) -> TableSource:
        kept = np.flatnonzero([name in names for name in self.names])
        rows = rows_of(self.table.bags.offsets, kept)
        table = replace(
            self.table,
            names=[names[self.names[bag]] for bag in kept],
            bags=self.table.bags.take(kept),
            others={header: cells[rows] for header, cells in self.table.others.items()},
        )
        return replace(self, table=table)

    def summary(self, where: str) -> str:
        sizes = f"{count_of(len(self.names), 'bag')}, {count_of(len(self.table.bags.features), 'segment')}"
        unused = f" Not used as features: {name_some(self.other_columns, 8)}." if self.other_columns else ""
        return f"{self.title}: {sizes}, {count_of(len(self.table.columns), 'feature')}.{unused}"

    @property
    def ignored_in_words(self) -> str:
        return " ".join(self.table.notes)


def read_truth(source: TableSource, path: Path | None, column: str | None) -> Truth | None:
    if path:
        raise InputError(
            Message("A feature table's truth is one of its columns. Name it with ", Option("--truth-column"), ".")
        )
    return source.column_truth(column) if column else None
