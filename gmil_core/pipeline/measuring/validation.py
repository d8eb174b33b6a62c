"""How right another program's candidates are at each confidence, by the measuring that the marks get.

Each band of confidence has a fixed random order, and its sample is the run of checks from the top of that order.
So no sample is stored, and checks that were chosen for being likely do not flatter the figures.
"""

from __future__ import annotations

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.evaluation.accuracy import CUTOFFS, Interval, estimate_accuracy
from gmil_core.evaluation.sampling import levels_of
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE, LEAST_WEIGHT
from gmil_core.pipeline.ranks import rank_within

RIGHT_ENOUGH = 0.95
SAMPLE_SIZE = 100
MORE = 50
MOST_CHECKS = 250
EDGES = np.array([0, *CUTOFFS])
PROMISING = 0.98  # a precision that a few more checks could show to be right enough
EVENLY = 0.25  # of the checks are spread over the bands; the rest go where a threshold may lie
CURVE = ["confidence", "candidates", "checks", "precision", "low", "high", "right_in_band"]


@dataclass(frozen=True, eq=False)
class Validation:
    """``table`` has one species' candidates: `file`, `start_s` and `confidence`."""

    table: pd.DataFrame
    answers: Array

    @cached_property
    def _bands(self) -> Array:
        return np.searchsorted(EDGES, self.table.confidence.clip(0, 1), "right") - 1

    @cached_property
    def _ranks(self) -> Array:
        keys = pd.util.hash_pandas_object(self.table[["file", "start_s"]], index=False).to_numpy()
        return rank_within(keys.astype(float), self._bands)

    def _by_band(self, chosen: Array) -> Array:
        return np.bincount(self._bands[chosen], minlength=len(EDGES))

    @cached_property
    def _sampled(self) -> Array:
        first_open = np.full(len(EDGES), len(self.table))
        np.minimum.at(first_open, self._bands[self.answers == UNKNOWN], self._ranks[self.answers == UNKNOWN])
        return self._ranks < first_open[self._bands]

    @property
    def checks(self) -> int:
        return int(self._sampled.sum()) if (self.answers != UNKNOWN).any() else 0

    @property
    def checks_wanted(self) -> int:
        """A first sample, and then more for as long as they may show a threshold."""
        if self.checks < SAMPLE_SIZE:
            return SAMPLE_SIZE - self.checks
        is_promising = np.isnan(self.threshold.high) and (self.curve.precision >= PROMISING).any()
        return MORE * int(is_promising and self.checks < MOST_CHECKS)

    def next_rows(self, count: int) -> Array:
        """The bands take turns, so that any first few are a sample."""
        sizes = np.bincount(self._bands, minlength=len(EDGES))
        promising = self.curve.confidence[self.curve.precision >= PROMISING]
        likely = sizes * ((promising.min() if len(promising) else 0.5) <= EDGES)
        shares = EVENLY / max(int(np.count_nonzero(sizes)), 1) + (1 - EVENLY) * likely / max(likely.sum(), 1e-9)
        rows = np.flatnonzero(self.answers == UNKNOWN)
        turns = self._ranks[rows] / shares[self._bands[rows]]
        return rows[np.argsort(turns, kind="stable")[:count]]

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The share of the candidates from each confidence up that are right. Empty if too few are checked."""
        if self.checks < FEWEST_AT_A_SITE:
            return pd.DataFrame(columns=CURVE)
        bands = self._bands
        known = np.where(self._sampled & np.isin(self.answers, (YES, NO)), self.answers, UNKNOWN)
        plain = {"in_no_file": False, "beside_check": False, "fixed": UNKNOWN}
        rows = pd.DataFrame({"reaches": EDGES[bands], "level": levels_of(EDGES + 0.005)[bands], "known": known})
        population = rows.value_counts().rename("places").reset_index().assign(**plain)
        sampled = self._by_band(self._sampled)
        still_open = self._by_band(known == UNKNOWN)
        weights = np.maximum(still_open / np.maximum(sampled, 1), LEAST_WEIGHT)
        checks = rows.assign(answer=self.answers, weight=weights[bands], **plain)[self._sampled]
        right, sure = (self._by_band(self._sampled & each) for each in (known == YES, self.answers != UNSURE))
        points = []
        for band in np.unique(bands)[::-1]:
            if not sampled[band]:
                break
            above, own = (each[each.reaches >= EDGES[band]] for each in (population, checks))
            precision = astuple(estimate_accuracy(above, own, EDGES[band]).precision)
            points.append([EDGES[band], above.places.sum(), len(own), *precision, right[band] / max(sure[band], 1)])
        return pd.DataFrame(points[::-1], columns=CURVE)

    @cached_property
    def threshold(self) -> Interval:
        """The confidence from which 95% are right. Only the upper end is shown to be; NaN stands for none.

        At that end the band's own checks must pass too, or many sure candidates would carry doubtful ones with them.
        """
        curve = self.curve
        shown = (curve.low >= RIGHT_ENOUGH) & (curve.right_in_band >= RIGHT_ENOUGH)
        ends = (curve.precision >= RIGHT_ENOUGH, curve.high >= RIGHT_ENOUGH, shown)
        return Interval(*(float(curve.confidence[each].astype(float).min()) for each in ends))
