"""What are random points worth with a model? `python -m benchmarks.cover DATA`.

Each set of photos is dealt into four made-up sites. Models learn from one point and 200 more, and then random points
are answered from the true classes. The gain is the plain random points that the same interval needs, for each used.
"""

from __future__ import annotations

import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.photo_checking import PhotoSet, photo_sets, with_gmil
from benchmarks.tasks import survey_of
from gmil_core.evaluation.accuracy import plain_points
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.model.annotator import Annotator
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.exclusive import among
from gmil_core.pipeline.measuring.measurement import Measurer
from gmil_core.pipeline.measuring.point_drawing import PointDrawer
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.threads import one_thread

SITES = 4
POINTS_AT_A_SITE = (50, 200)
TRIALS = 10


def taught(photos: PhotoSet) -> list[Annotation]:
    survey = survey_of(photos.folder, CutSettings("superpixels"), None)
    segments = survey.segments
    every = []
    for name, code in photos.classes.items():
        truths = [photos.maps[file] == code for file in segments.names]
        verdicts = no_verdicts(segments)
        for file, x, y, answer in with_gmil(survey, truths, np.arange(len(truths)), 0)[0]:
            verdicts[segments.offsets[file] + segments.medium.overlap_with(segments.of_file(file), (x, y)).argmax()] = (
                answer
            )
        model = Annotator().learn(survey.bags, as_labels(segments, {}, verdicts.copy())).model
        every.append(
            Annotation(SavedModel(model, survey.extractor, name), segments, model.logits(survey.bags), {}, verdicts)
        )
    return every


def trials(photos: PhotoSet, alone: list[Annotation]) -> list[dict[str, object]]:
    names = alone[0].segments.names
    site_of = {name: f"site {at % SITES}" for at, name in enumerate(names)}
    sites = SitesAndTimes(Source("", absent=tuple(names)), metadata=Metadata(sites=site_of))
    every = [among(each, alone) for each in alone]
    rows: list[dict[str, object]] = []
    for seed, size in product(range(TRIALS), POINTS_AT_A_SITE):
        (drawer := PointDrawer(SITES * size, seed, sites)).add(*every)
        points = drawer.sample({})
        for own, (name, code) in zip(every, photos.classes.items(), strict=True):
            checks = [replace(at, answer=int(photos.maps[at.file][at.place[1], at.place[0]] == code)) for at in points]  # type: ignore[index]
            (measurer := Measurer()).add(replace(own, measuring=checks), sites.site)
            for site, found in measurer.measurement({}).by_site.items():
                maps = [photos.maps[file] for file in names if site_of[file] == site]
                true = 100 * sum((each == code).sum() for each in maps) / sum(each.size for each in maps)
                amount = found.amount
                figures = {"cover": true, "held": amount.low <= true <= amount.high, "bias": amount.estimate - true}
                gain = {"width": amount.high - amount.low, "gain": plain_points(amount) / found.checks}
                rows.append({"set": photos.name, "class": name, "points": size, **figures, **gain})
    return rows


@one_thread()
def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sets = photo_sets(Path(sys.argv[1]), Path(scratch))
        rows = [row for photos in sets for row in trials(photos, taught(photos))]
    summed = {"cover": "mean", "held": "mean", "bias": "mean", "width": "mean", "gain": "median"}
    print(pd.DataFrame(rows).groupby(["set", "class", "points"], sort=False).agg(summed).round(2))


if __name__ == "__main__":
    main()
