"""The orders in which segments can be offered for checking.

A queue is an array of rows. Filters and events narrow the mask of what is offered, so they combine with any order:

    offered = (answers == UNKNOWN) & QueueFilter(sites=("marsh",), lowest=0.5).allows(annotation, files)
    events = Events.of(annotation)  # from pipeline.events
    queue = review_queue(annotation, "highest", events.leading(offered))
    rows = events.rows_with(queue[0])  # what an answer to the first item is about
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.agreement import lot_of
from gmil_core.media.sources.source import split_season
from gmil_core.model.fit.likelihood import DOUBTED_ABOVE
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.ranks import files_of_rows, rank_within

ORDERS = {
    "highest": "Highest score",
    "doubted": "Doubted file labels",
    "random": "Random",
}
PER_DOUBTED_FILE = 3
POOL_ROWS = 24_000  # so many can be scored anew between two pages of checks


@dataclass(frozen=True)
class QueueFilter:
    """No ``sites`` means all. A file with no date passes only while no day is set. The score is the posterior."""

    sites: Collection[str] = ()
    first_day: date | None = None
    last_day: date | None = None
    lowest: float = 0.0
    highest: float = 1.0
    season: str | None = None  # one of ``seasons``, or a blank for the files in none
    seasons: tuple[str, ...] = ()
    share: tuple[int, int] = (0, 1)  # this reviewer's turn among so many

    def _allows_day(self, day: date | None) -> bool:
        if day is None:
            return not (self.first_day or self.last_day)
        return (self.first_day or day) <= day <= (self.last_day or day)

    def _allows_season(self, name: str) -> bool:
        return self.season in (None, split_season(name, self.seasons)[0])

    def is_own(self, name: str) -> bool:
        turn, people = self.share
        return people == 1 or lot_of(name) % people == turn

    def allows_files(self, files: SiteDays) -> Array:
        allowed = [
            (not self.sites or site in self.sites)
            and self._allows_day(day)
            and self._allows_season(name)
            and self.is_own(name)
            for name, site, day in zip(files.names, files.sites, files.days, strict=True)
        ]
        return np.array(allowed, bool)

    def allows_scores(self, scores: Array) -> Array:
        return np.asarray((self.lowest <= scores) & (scores <= self.highest))

    def allows(self, annotation: Annotation, files: SiteDays) -> Array:
        """A mask of the segments. ``files`` is of ``annotation.segments.names``."""
        return np.repeat(self.allows_files(files), annotation.segments.sizes) & self.allows_scores(annotation.posterior)


def review_queue(annotation: Annotation, order: str, unchecked: Array, seed: int = 0) -> Array:
    """The rows of the ``unchecked`` segments, first to last."""
    rows = np.flatnonzero(unchecked)
    files = files_of_rows(annotation.segments)[rows]
    if order == "random" or not len(rows):
        return np.random.default_rng(seed).permutation(rows)
    if order == "highest":
        return rows[np.lexsort((-annotation.logits[rows], -annotation.posterior[rows]))]
    # Doubted labels: a file's likeliest segments show best whether it holds the target.
    ranks = rank_within(annotation.logits[rows], files)
    doubts = annotation.doubts[files]
    ordered = np.lexsort((ranks, files, -doubts))
    doubted = doubts > DOUBTED_ABOVE
    return rows[ordered[(doubted & (ranks < PER_DOUBTED_FILE))[ordered]]]


def least_sure_files(annotation: Annotation, allowed: Array) -> Array:
    """All the ``allowed`` files if they fit in a pool, or else those with the segments nearest to even odds."""
    sizes = annotation.segments.sizes
    files = np.flatnonzero(allowed)
    if sizes[files].sum() <= POOL_ROWS:
        return files
    sureness = np.where(annotation.labels.verdicts == UNKNOWN, np.abs(annotation.posterior - 0.5), 1)
    least = np.ones(len(sizes))
    least[sizes > 0] = np.minimum.reduceat(sureness, annotation.segments.offsets[:-1][sizes > 0])
    files = files[np.argsort(least[files], kind="stable")]
    return np.sort(files[: max(1, np.searchsorted(sizes[files].cumsum(), POOL_ROWS, side="right"))])


def in_turns(rows: Array, site_days: Array) -> Array:
    """The first row of each of their ``site_days``, then the second of each, and so on."""
    return rows[np.argsort(rank_within(-np.arange(len(rows)), site_days), kind="stable")]
