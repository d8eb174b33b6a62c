"""Recordings of a minute and objects in photos, each with a simulated hint of where the target is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.minutes import write_minutes
from benchmarks.tasks import PIXEL_VALUES, SHARE_EDGES, SPECIES, Task, bands_of, survey_of
from gmil_core.bags import Labels, sum_within
from gmil_core.labels.for_model import as_labels
from gmil_core.labels.local_labels import Place, settle_places
from gmil_core.labels.text import parse_typed
from gmil_core.media.audio.annotations.truth import timed_truth
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import unpack_regions

TARGETS = {"minutes": SPECIES, "mosquito": "Culex quinquefasciatus", "objects": "cow,sheep,flower,cat,sign,bird"}
HEARD_S = 2.0
REACTION_S = (0.3, 1.0)
OBJECT_YES_SHARE = 0.02


@dataclass(frozen=True)
class HardTask:
    """``placed`` adds to each yes a stretch in which the target was heard, or a point on it."""

    task: Task
    placed: Labels


def _with_places(task: Task, segments: Segments, places: dict[str, Place]) -> HardTask:
    no, yes = (parse_typed(text, None, "") for text in "01")
    assert no and yes
    verdicts = task.presence().verdicts
    local = settle_places(segments, dict.fromkeys(places.items(), yes), verdicts)
    said = {name: yes if holds else no for name, holds in zip(segments.names, task.yes, strict=True)}
    return HardTask(task, as_labels(segments, said, verdicts, local))


def _timed(folder: Path, species: Sequence[str], features: str, network: Path | None) -> Iterator[HardTask]:
    survey = survey_of(folder / "audio", CutSettings(features=features), network)
    segments = survey.segments
    events = timed_truth(folder / "events.csv", segments.names, "species")
    calls = pd.read_csv(folder / "events.csv")
    for name in species:
        truth = events.of(segments, survey.extractor.segmenter, [name]) == 1
        percent = 100 * sum_within(truth, segments.offsets) / segments.sizes
        # With no name, as the harder case: a pretrained class must be found from the labels.
        extractor = survey.extractor.with_prior("", survey.bags, percent > 0, percent == 0)
        bags = replace(survey.bags, prior=extractor.prior_scores(survey.bags.features))
        one_each = calls[calls.species == name].groupby("file").sample(1, random_state=0)
        pressed = one_each.start_s + np.random.default_rng(0).uniform(*REACTION_S, len(one_each))
        places = {file: (max(0.0, end - HEARD_S), end) for file, end in zip(one_each.file, pressed, strict=True)}
        task = Task(name, bags, 1.0 * truth, 1.0 * ~truth, percent > 0, bands_of(percent, SHARE_EDGES, "%"))
        yield _with_places(task, segments, dict(places))


def _objects(data: Path, classes: Sequence[str], features: str, network: Path | None) -> Iterator[HardTask]:
    survey = survey_of(data / "msrc/images", CutSettings("superpixels", features), network)
    every_second = np.arange(1, len(survey.bags), 2)
    segments = survey.segments.take(every_second)
    maps = [np.asarray(Image.open((data / "msrc/classes" / name).with_suffix(".png"))) for name in segments.names]
    regions = [unpack_regions(packed).ravel() for packed in segments.regions]
    known = np.concatenate([np.bincount(r, m.ravel() > 0) for r, m in zip(regions, maps, strict=True)])
    for name in classes:
        masks = [each == PIXEL_VALUES[name] for each in maps]
        hits = np.concatenate([np.bincount(r, m.ravel()) for r, m in zip(regions, masks, strict=True)])
        cover = np.array([mask.mean() for mask in masks])
        yes = cover > OBJECT_YES_SHARE
        rng = np.random.default_rng(0)
        points = {segments.names[i]: tuple(1.0 * rng.choice(np.argwhere(masks[i]))[::-1]) for i in np.flatnonzero(yes)}
        bands = bands_of(100 * cover, SHARE_EDGES, "%")
        yield _with_places(Task(name, survey.bags.take(every_second), hits, known - hits, yes, bands), segments, points)


def hard_tasks(
    data: Path, suite: str, targets: str | None = None, features: str = "builtin", network: Path | None = None
) -> list[HardTask]:
    names = (targets or TARGETS[suite]).split(",")
    if suite != "minutes":
        make, folder = (_objects, data) if suite == "objects" else (_timed, data / "mosquito")
        return list(make(folder, names, features, network))
    with TemporaryDirectory() as spliced:
        write_minutes(data, Path(spliced))
        return list(_timed(Path(spliced), names, features, network))
