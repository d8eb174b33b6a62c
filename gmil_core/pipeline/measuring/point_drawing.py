"""Drawing random points on photos while they go by: as many at each site or plot, and the same for all classes.

A point is drawn in one of several ways, such as anywhere or among a class's marks. Each way is a Poisson process
over the pixels, so the earliest arrivals in all the files are independent draws, however the files come.
"""

from __future__ import annotations

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.evaluation.sampling import IN_NO_FILES, SURE_ENOUGH, allocation
from gmil_core.labels.checks.measuring import MeasuringCheck, Sample
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import RegionMap
from gmil_core.metadata.schedule import schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.plot_ground import PlotGround, grounds_in, plots_of
from gmil_core.pipeline.measuring.sample_drawing import survey_digest

ANYWHERE = 0.7  # most, as only these can bound what a sure model has missed
IN_DOUBT = 0.2
ON_MARKS = 0.1  # shared among the classes
BESIDE_PLOTS = 0.25  # of a plot's points, for all of the mosaics' ground
MOST_AREAS = 12  # beyond so many sites or plots, a sample grows no further

Area = tuple[bool, str]  # whether it is a plot, and its name


def points_for(sites_and_times: SitesAndTimes, size: int) -> int:
    """Half of ``size`` for each site or plot."""
    plots = plots_of(sites_and_times.source)
    areas = len(plots.names) if plots else schedule_of(sites_and_times).files.site.nunique()
    return size * int(np.clip(areas, 2, MOST_AREAS)) // 2


@dataclass(frozen=True, eq=False)
class _Picture:
    """``densities`` has a row for each way of drawing, and a column for each segment."""

    one: Segments
    densities: Array
    grounds: Mapping[Area, PlotGround]


def _densities(every: Sequence[Annotation]) -> Array:
    scores = np.array([each.unmeasured_posterior() for each in every])
    in_no_file = np.repeat(np.all([each.labels.negative for each in every], axis=0), every[0].segments.sizes)
    plain = np.where(in_no_file, IN_NO_FILES, 1)
    doubted = np.minimum(scores, SURE_ENOUGH)
    marks = [own >= each.saved.cutoff for own, each in zip(scores, every, strict=True)]
    return np.vstack([plain, np.sqrt((doubted * (1 - doubted)).sum(axis=0)), *marks])


def _pixel(picture: _Picture, ground: PlotGround, way: int, rng: np.random.Generator) -> tuple[int, int, int]:
    """Its segment, x and y."""
    masses = ground.pixels * picture.densities[way, ground.segments]
    segment = int(rng.choice(ground.segments, p=masses / masses.sum()))
    box = picture.one.boxes[segment, :4].astype(int)
    ys, xs = np.add(np.nonzero(RegionMap.of(picture.one).within(box.tolist()) == segment), [[box[1]], [box[0]]])
    inside = np.flatnonzero(ground.holds(xs, ys))
    chosen = rng.choice(inside if len(inside) else len(xs))  # a pixel's centre may lie on the very edge
    return segment, int(xs[chosen]), int(ys[chosen])


class PointDrawer:
    def __init__(self, size: int, seed: int, sites_and_times: SitesAndTimes) -> None:
        self._size = size
        self._seed = [seed]
        self._sites = schedule_of(sites_and_times).files.site
        self._plots = plots_of(sites_and_times.source)
        self._most = size if self._plots else min(size, 2 * -(-size // self._sites.nunique()))
        self._names: list[str] = []
        self._totals: dict[Area, Array] = {}
        self._earliest = defaultdict[tuple[Area, int], list[tuple[float, _Picture]]](list)

    def add(self, *every: Annotation) -> None:
        """The same files, once for each class."""
        segments = every[0].segments
        answered = sum(check.answer != UNKNOWN for each in every for check in each.measuring)
        self._seed[1:] = [answered, zlib.crc32(min(each.saved.target for each in every).encode())]
        self._names += segments.names
        densities = _densities(sorted(every, key=lambda each: each.saved.target))
        for file, name in enumerate(segments.names):
            one = segments.of_file(file)
            grounds = {(False, self._sites[name]): PlotGround("", np.arange(len(one.boxes)), one.boxes[:, 4])}
            grounds |= {(True, each.name): each for each in grounds_in(one, self._plots) if self._plots}
            picture = _Picture(one, densities[:, segments.rows(file)].copy(), grounds)
            rng = np.random.default_rng([*self._seed, zlib.crc32(name.encode(errors="replace"))])
            for area, ground in grounds.items():
                masses = picture.densities[:, ground.segments] @ ground.pixels
                self._totals[area] = self._totals.get(area, 0) + masses
                for way in np.flatnonzero(masses).tolist():
                    arrivals = rng.exponential(1 / masses[way], self._most).cumsum().tolist()
                    both = [*self._earliest[area, way], *((time, picture) for time in arrivals)]
                    self._earliest[area, way] = sorted(both, key=lambda each: each[0])[: self._most]

    def sample(self, contents: Mapping[str, str]) -> list[MeasuringCheck]:
        """The areas take turns, so that those answered from the top are a sample too."""
        if not (areas := sorted(area for area, totals in self._totals.items() if totals[0])):
            return []
        totals = np.array([self._totals[area] for area in areas])
        is_plot = np.array([area[0] for area in areas])
        shares = np.where(is_plot, 1, BESIDE_PLOTS / (~is_plot).sum())
        classes = totals.shape[1] - 2
        ways = (totals > 0) * [ANYWHERE, IN_DOUBT, *[ON_MARKS / classes] * classes]
        expected = np.minimum(self._size * (shares / shares.sum() / ways.sum(axis=1))[:, None] * ways, self._most)
        rates = dict(zip(areas, expected / np.where(totals > 0, totals, 1), strict=True))
        rng = np.random.default_rng(self._seed)
        found = []
        for area, counts in zip(areas, allocation(expected.ravel(), rng).reshape(expected.shape), strict=True):
            turns = iter((rng.permutation(counts.sum()) + rng.random(counts.sum())) / max(counts.sum(), 1))
            for way, count in enumerate(counts):
                for _, picture in self._earliest[area, way][:count]:
                    segment, x, y = _pixel(picture, picture.grounds[area], way, rng)
                    rate = sum(
                        rates[own] for own, ground in picture.grounds.items() if own == area or ground.holds(x, y)
                    )
                    weight = max(1.0, round(float(1 / (rate @ picture.densities[:, segment])), 2))
                    found.append((next(turns), picture.one.names[0], (x, y), weight))
        places = [each[1:] for each in sorted(found)]
        mark = hashlib.sha256(repr([each[1:] for each in places]).encode()).hexdigest()[:6]
        sample = Sample(survey_digest(self._names, contents), 0, len(places), mark)
        return [MeasuringCheck(sample, draw, *each) for draw, each in enumerate(places, 1)]
