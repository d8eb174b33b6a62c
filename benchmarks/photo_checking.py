"""What do points on photos buy, beside a random forest? `python -m benchmarks.photo_checking DATA [options]`.

A simulated person gives one point on the target, and answers 200 more from the true classes. The forest is set up as
ilastik's pixel classification is: 100 trees on intensity, edges and texture at several scales. It gets the same points.
"""

from __future__ import annotations

import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from benchmarks.tasks import PIXEL_VALUES, survey_of
from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.photo.pictures import read_photo
from gmil_core.media.photo.regions import RegionMap
from gmil_core.model.annotator import Annotator
from gmil_core.pipeline.checking.check_places import pixel_at
from gmil_core.pipeline.checking.teaching import choose_checks
from gmil_core.pipeline.reading.survey import Survey
from gmil_core.threads import one_thread

PAGES = (25, 25, 50, 100)
PIXELS_APART = 8  # both methods are scored on this grid, as a forest takes long over every pixel
TIMED_PHOTOS = 5
Points = list[tuple[int, int, int, bool]]  # file, x, y and answer


@dataclass(frozen=True)
class PhotoSet:
    name: str
    folder: Path
    maps: dict[str, Array]  # 0 is unknown
    classes: dict[str, int]


def photo_sets(data: Path, scratch: Path) -> Iterator[PhotoSet]:
    """The objects are cropped towards a random corner, as a fixed camera does not centre its subject."""
    rng = np.random.default_rng(0)
    wanted = (
        ("weeds", "weeds", slice(None), {"carrot": 2, "weed": 3}),
        ("cover", "msrc", slice(None, None, 5), {"tree": PIXEL_VALUES["tree"]}),
        ("objects", "msrc", slice(1, None, 2), {name: PIXEL_VALUES[name] for name in ("cow", "sheep")}),
        ("held apart", "msrc", slice(2, None, 5), {name: PIXEL_VALUES[name] for name in ("grass", "sky", "flower")}),
    )
    for name, source, some, classes in wanted:
        (folder := scratch / name).mkdir()
        maps = {}
        for path in sorted((data / source / "images").iterdir())[some]:
            truth = np.asarray(Image.open(data / source / "classes" / f"{path.stem}.png"))
            if name == "objects":
                crop = [slice(0, n * 6 // 10) if rng.random() < 0.5 else slice(n * 4 // 10, n) for n in truth.shape]
                Image.fromarray(np.asarray(Image.open(path))[*crop]).save(folder / path.name, quality=92)
                truth = truth[*crop]
            else:
                (folder / path.name).write_bytes(path.read_bytes())
            maps[path.name] = truth
        yield PhotoSet(name, folder, maps, classes)


def on_grid(values: Array) -> Array:
    return values[::PIXELS_APART, ::PIXELS_APART]


def with_gmil(survey: Survey, truths: list[Array], known: Array, seed: int) -> tuple[Points, list[Array]]:
    """The points that it asked about, and each photo's marks."""
    rng = np.random.default_rng(seed)
    segments = survey.segments.take(known)
    bags = survey.bags.take(known)
    verdicts = no_verdicts(segments)
    file = rng.choice([file for file, number in enumerate(known) if truths[number].mean() > 0.02])
    y, x = rng.choice(np.argwhere(truths[known[file]]))
    verdicts[segments.offsets[file] + segments.medium.overlap_with(segments.of_file(file), (x, y)).argmax()] = 1
    points = [(known[file], x, y, True)]
    annotator = Annotator()
    for size in (*PAGES, 0):
        model = annotator.learn(bags, labels := as_labels(segments, {}, verdicts.copy())).model
        posterior = model.infer(model.logits(bags), labels).posterior
        unchecked = verdicts == UNKNOWN
        for check in islice(choose_checks(posterior, unchecked, unchecked, segments.offsets, None), size):
            file = segments.file_of(check.rows.start)
            x, y = map(int, pixel_at(segments.of_file(file), check.rows.start - segments.offsets[file]))
            verdicts[check.rows] = answer = truths[known[file]][y, x]
            points.append((known[file], x, y, answer))
    marks = survey.bags.split(model.logits(survey.bags) >= 0)
    for number, own in zip(known, bags.split(posterior >= 0.5), strict=True):
        marks[number] = own
    maps = (RegionMap.of(survey.segments.of_file(file)) for file in range(len(marks)))
    return points, [own[each.within((0, 0, *each.size), PIXELS_APART)] for own, each in zip(marks, maps, strict=True)]


def pixel_features(path: Path) -> Array:
    """At gmil's working size."""
    return multiscale_basic_features(read_photo(path).pixels, channel_axis=2, sigma_min=1, sigma_max=8, workers=1)


def with_forests(paths: list[Path], shapes: list[tuple[int, ...]], asked: list[Points]) -> list[list[Array]]:
    """For each list of points, each photo's marks."""
    grids = []
    at_points: dict[tuple[int, int, int], Array] = {}
    for file, (path, shape) in enumerate(zip(paths, shapes, strict=True)):
        features = pixel_features(path)
        rows, columns = (np.arange(full) * own // full for full, own in zip(shape, features.shape, strict=False))
        grids.append(features[rows[::PIXELS_APART]][:, columns[::PIXELS_APART]])
        own = [(x, y) for points in asked for number, x, y, _ in points if number == file]
        at_points |= {(file, x, y): features[rows[y], columns[x]].copy() for x, y in own}
    pixels = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
    ends = np.cumsum([grid[..., 0].size for grid in grids])[:-1]
    marks = []
    for points in asked:
        forest = RandomForestClassifier(random_state=0)
        forest.fit([at_points[point[:3]] for point in points], [point[3] for point in points])
        marks.append(np.split(forest.predict(pixels), ends))
    return marks


def f1(marks: list[Array], maps: list[Array], code: int, files: Array) -> float:
    marked = np.concatenate([marks[file].ravel() for file in files])
    classes = np.concatenate([on_grid(maps[file]).ravel() for file in files])
    return float(2 * (marked & (classes == code)).sum() / ((marked & (classes > 0)).sum() + (classes == code).sum()))


def print_speed(survey: Survey, paths: list[Path]) -> None:
    seconds = []
    for describe in (survey.extractor.describe, pixel_features):
        start = time.process_time()
        for path in paths[:TIMED_PHOTOS]:
            describe(path)
        seconds.append((time.process_time() - start) / TIMED_PHOTOS)
    print("A photo takes {:.2f} s of CPU, and its pixel features {:.2f} s:".format(*seconds), end=" ")
    print(f"a ratio of {seconds[0] / seconds[1]:.2f}.", flush=True)


@one_thread()
def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin", choices=["builtin", "dinov2"])
    parser.add_argument("--seeds", type=int, default=2, help="first points for each class")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for photos in photo_sets(options.data, Path(scratch)):
            survey = survey_of(photos.folder, CutSettings("superpixels", options.features), None)
            paths = [photos.folder / name for name in survey.segments.names]
            maps = [photos.maps[path.name] for path in paths]
            print_speed(survey, paths)
            new = np.arange(len(paths))[2::3]
            known = np.setdiff1d(np.arange(len(paths)), new)
            runs = [(code, seed) for code in photos.classes.values() for seed in range(options.seeds)]
            ours = [with_gmil(survey, [each == code for each in maps], known, seed) for code, seed in runs]
            forests = with_forests(paths, [each.shape for each in maps], [points for points, _ in ours])
            for (code, _), (_, own), forest in zip(runs, ours, forests, strict=True):
                for method, marks in (("gmil", own), ("forest", forest)):
                    scores = {"F1": f1(marks, maps, code, known), "new": f1(marks, maps, code, new)}
                    rows.append({"set": photos.name, "method": method} | scores)
    print(pd.DataFrame(rows).pivot_table(["F1", "new"], "set", "method", sort=False).round(3).to_string())


if __name__ == "__main__":
    main()
