"""Real data sets as tasks with a known truth. docs/figures.md describes the data folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gmil_core.bags import UNKNOWN, Array, Bags, Labels, offsets_of, rows_of, sum_within
from gmil_core.cli.options.inputs import feature_cache
from gmil_core.labels.text import parse_label
from gmil_core.media.audio.annotations.truth import timed_truth
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.opening import read_source
from gmil_core.media.photo.regions import unpack_regions
from gmil_core.media.table.reading import read_feature_table
from gmil_core.model.annotator import Annotator
from gmil_core.model.constants import DEFAULT_CONSTANTS, Constants
from gmil_core.model.learning.published import train_published
from gmil_core.model.learning.training import Training
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.reading.survey import Survey, SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.progress import silent

TABLE_TASKS: dict[str, dict[str, tuple[int, ...]]] = {
    "hja": {
        "BRCR WIWR PSFL RBNU": (1, 3, 5),
        "BRCR PSFL DEJU HETH VATH SWTH WETA": (1, 3, 5),
        **dict.fromkeys(("BRCR", "RBNU", "HAFL"), (1, 3)),
    },
    "mscv2": dict.fromkeys(("building grass tree sky", "grass tree cow sheep face"), (1, 2, 3)),
}
SPECIES = (
    "Sylvia cantillans,Luscinia megarhynchos,Oriolus oriolus,Parus major,"
    "Petronia petronia,Periparus ater,Regulus ignicapillus,Galerida cristata"
)
PIXEL_VALUES = {
    "building": 1,
    "grass": 2,
    "tree": 3,
    "cow": 4,
    "sheep": 6,
    "sky": 7,
    "water": 10,
    "face": 11,
    "car": 12,
    "flower": 14,
    "sign": 15,
    "bird": 16,
    "chair": 18,
    "road": 19,
    "dog": 21,
    "cat": 20,
}
PHOTO_YES_PERCENT = 20
COUNT_EDGES = (0, 2, 5, 10, 20, 99)
SHARE_EDGES = (0, 5, 25, 50, 75, 100)


@dataclass(frozen=True)
class Task:
    """``hits`` and ``misses`` are how much of each segment is, and is not, the target: 1 or 0, or pixels."""

    name: str
    bags: Bags
    hits: Array
    misses: Array
    yes: Array
    bands: Sequence[str]
    threshold: int | None = None

    @property
    def truth(self) -> Array:
        return self.hits > self.misses

    def take(self, chosen: Array) -> Task:
        rows = rows_of(self.bags.offsets, chosen)
        bands = [self.bands[bag] for bag in chosen]
        return Task(
            self.name,
            self.bags.take(chosen),
            self.hits[rows],
            self.misses[rows],
            self.yes[chosen],
            bands,
            self.threshold,
        )

    @property
    def held(self) -> Array:
        """Every third file is held out."""
        return np.arange(len(self.bags)) % 3 == 0

    def split(self) -> tuple[Task, Task]:
        """The files to train on, and the held-out ones."""
        return self.take(np.flatnonzero(~self.held)), self.take(np.flatnonzero(self.held))

    def presence(self) -> Labels:
        return Labels.from_presence(self.bags.offsets, self.yes)

    def ranges(self) -> Labels:
        said = [parse_label(text, "share" if "%" in text else "count", "") for text in self.bands]
        low, high = np.transpose(
            [label.counts(int(size)) for label, size in zip(said, self.bags.sizes, strict=True) if label]
        )
        return Labels(self.bags.offsets, np.full(len(low), UNKNOWN), low, high, self.presence().verdicts)

    def f1(self, marked: Array) -> float:
        return float(2 * self.hits[marked].sum() / ((self.hits + self.misses)[marked].sum() + self.hits.sum()))


def train(bags: Bags, labels: Labels, settings: TrainSettings, constants: Constants = DEFAULT_CONSTANTS) -> Training:
    if settings.preset == "paper":
        return train_published(bags, labels, settings, None, silent)
    annotator = Annotator.of(settings)
    annotator.constants = constants
    return annotator.learn(bags, labels)


def bands_of(amounts: Array, edges: Sequence[int], unit: str) -> list[str]:
    return [
        f"{edges[i - 1] + (not unit)}-{edges[i]}{unit}" if i else f"0{unit}" for i in np.searchsorted(edges, amounts)
    ]


def table_tasks(data: Path) -> Iterator[Task]:
    for name, tasks in TABLE_TASKS.items():
        table = read_feature_table(data / name / "segments.csv")
        known = table.others["class"] != ""
        sizes = sum_within(known, table.bags.offsets).astype(int)
        bags = Bags(table.bags.features[known], offsets_of(sizes[sizes > 0]))
        for classes, thresholds in tasks.items():
            truth = np.isin(table.others["class"][known], classes.split())
            counts = sum_within(truth, bags.offsets)
            for t in thresholds:
                yield Task(
                    f"{name} {classes} t={t}",
                    bags,
                    1.0 * truth,
                    1.0 * ~truth,
                    counts >= t,
                    bands_of(counts, COUNT_EDGES, ""),
                    t,
                )


def reader_of(folder: Path, settings: CutSettings, network: Path | None = None) -> SurveyReader:
    return SurveyReader.open(read_source(folder), settings, feature_cache(), Workers(), network=network)


def survey_of(folder: Path, settings: CutSettings, network: Path | None = None) -> Survey:
    return reader_of(folder, settings, network).load()


def audio_tasks(
    data: Path, species: Sequence[str], features: str = "builtin", network: Path | None = None
) -> Iterator[Task]:
    survey = survey_of(data / "nips4b/audio", CutSettings(features=features), network)
    events = timed_truth(data / "nips4b/events.csv", survey.segments.names, "species")
    known = np.arange(len(survey.bags)) % 3 > 0
    for name in species:
        truth = events.of(survey.segments, survey.extractor.segmenter, [name]) == 1
        percent = 100 * sum_within(truth, survey.bags.offsets) / survey.bags.sizes
        extractor = survey.extractor.with_prior("", survey.bags, known & (percent > 0), known & (percent == 0))
        bags = replace(survey.bags, prior=extractor.prior_scores(survey.bags.features))
        yield Task(name, bags, 1.0 * truth, 1.0 * ~truth, percent > 0, bands_of(percent, SHARE_EDGES, "%"))


def photo_tasks(
    data: Path, classes: Sequence[str], features: str = "builtin", network: Path | None = None
) -> Iterator[Task]:
    survey = survey_of(data / "msrc/images", CutSettings("superpixels", features), network)
    segments = survey.segments
    maps = [
        np.asarray(Image.open((data / "msrc/classes" / name).with_suffix(".png"))).ravel() for name in segments.names
    ]
    regions = [unpack_regions(packed).ravel() for packed in segments.regions]
    for name in classes:
        hits = np.concatenate([np.bincount(r, m == PIXEL_VALUES[name]) for r, m in zip(regions, maps, strict=True)])
        known = np.concatenate([np.bincount(r, m > 0) for r, m in zip(regions, maps, strict=True)])  # 0 is void
        percent = 100 * sum_within(hits, segments.offsets) / segments.extents.prod(axis=1)
        yield Task(
            name, survey.bags, hits, known - hits, percent >= PHOTO_YES_PERCENT, bands_of(percent, SHARE_EDGES, "%")
        )


def print_table(rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows)
    print(
        table.assign(mean=table.mean(axis=1))
        .round(3)
        .set_axis([*range(1, len(rows) + 1), "mean"], axis=1)
        .to_string(na_rep="")
    )
    print("; ".join(f"{number}: {name}" for number, name in enumerate(rows, 1)))
