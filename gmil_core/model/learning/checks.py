"""What was said within files, as small bags: a yes means that the target is somewhere in one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Bags, Labels, offsets_of, positions_within, rows_of, sum_within

LONGEST_NO = 6  # adjacent noes are one check, up to what a person hears at once


@dataclass(frozen=True)
class Checks:
    """``labels`` has a bag for each check, whose instances are these ``rows`` of the files."""

    rows: Array
    labels: Labels

    @classmethod
    def _said(cls, rows: Array, sizes: Array, presence: int) -> Checks:
        return cls(rows, Labels.from_presence(offsets_of(sizes), np.full(len(sizes), presence)))

    @classmethod
    def on_single_rows(cls, rows: Array, presence: int) -> Checks:
        return cls._said(rows, np.ones(len(rows), int), presence)

    @classmethod
    def on_whole_bags(cls, labels: Labels, chosen: Array) -> Checks:
        return cls(rows_of(labels.offsets, chosen), labels.of_whole_bags().take(chosen))

    @classmethod
    def _noes(cls, bags: Bags, labels: Labels) -> Checks:
        rows = np.flatnonzero(labels.verdicts == 0)
        if not (len(rows) and bags.layout and bags.layout.is_sequence):
            return cls.on_single_rows(rows, 0)
        apart = (np.diff(rows) > 1) | (np.diff(bags.layout.positions[rows, 0]) != 1) | np.isin(rows[1:], bags.offsets)
        runs = np.concatenate([[0], 1 + np.flatnonzero(apart), [len(rows)]])
        return cls._said(rows, np.diff(np.flatnonzero(positions_within(runs) % LONGEST_NO == 0), append=len(rows)), 0)

    @classmethod
    def _blocks(cls, labels: Labels) -> list[Checks]:
        """A plain yes is left out once a verdict has settled which of its instances it meant."""
        if not (parts := labels.parts):
            return []
        said = parts.labels
        settled = sum_within(said.verdicts == 1, said.offsets) > 0
        kept = np.flatnonzero((said.ranged | ((said.presence == 1) & ~settled)) & (said.sizes > 0))
        return [cls(parts.rows[rows_of(said.offsets, kept)], said.take(kept))]

    @classmethod
    def of(cls, bags: Bags, labels: Labels) -> Checks:
        yeses = cls.on_single_rows(np.flatnonzero(labels.verdicts == 1), 1)
        return cls.joined([yeses, cls._noes(bags, labels), *cls._blocks(labels)])

    @classmethod
    def joined(cls, parts: list[Checks]) -> Checks:
        rows = np.concatenate([part.rows for part in parts])
        labels = Labels.joined([part.labels for part in parts])
        return cls(rows, replace(labels, verdicts=np.full_like(labels.verdicts, UNKNOWN), blocks=None))

    def __len__(self) -> int:
        return len(self.labels.sizes)

    @cached_property
    def numbers(self) -> Array:
        """Of the check that each row is in."""
        return np.repeat(np.arange(len(self)), self.labels.sizes)

    def steps_from_other_yeses(self, offsets: Array) -> Array:
        """For each row, how far off in its file the nearest yes is, not counting its own check."""
        places = self.rows + 1e9 * self.owners(offsets)[self.numbers]
        yeses = np.concatenate([[-np.inf], np.sort(places[self.labels.positive[self.numbers]]), [np.inf]])
        first, last = (places[ends][self.numbers] for ends in (self.labels.offsets[:-1], self.labels.offsets[1:] - 1))
        before = yeses[np.searchsorted(yeses, first) - 1]
        after = yeses[np.searchsorted(yeses, last, side="right")]
        return np.minimum(places - before, after - places)

    def owners(self, offsets: Array) -> Array:
        """The file that each check is in."""
        return np.searchsorted(offsets, self.rows[self.labels.offsets[:-1]], side="right") - 1
