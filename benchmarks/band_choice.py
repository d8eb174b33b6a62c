"""What choosing the band gains: `python -m benchmarks.band_choice DATA [SET...]`.

The band is chosen from file labels, or from 1, 4 or 16 true calls. A band's figure is the average precision, on the
other files, of a linear discriminant that has seen the calls of half the yes-files. Each is the mean of ten draws.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize, scale

from gmil_core.bags import Array
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import NO, YES
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_options import DEFAULT_BAND_HZ
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.reading.band import choose_band
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers

# With a rate, the set is resampled to it, over faint simulated noise, as if another recorder had made it.
SETS = {name: (name, 0) for name in ("danum", "mosquito", "donana", "night", "nips4b", "whale")}
SETS |= {"whale16k": ("whale", 16_000), "donana192k": ("donana", 192_000)}
DRAWS = 10
LONGEST_S = 3000
MOST_SPECIES = 6
FEWEST_FILES = 6
SHRINKAGE = 3


def files_of(folder: Path, rate: int, scratch: Path) -> dict[str, Path]:
    paths = Source.of_folder("", folder).paths
    if sum(soundfile.info(path).duration for path in paths.values()) > LONGEST_S:  # then half will do
        paths = dict(list(paths.items())[1::2])
    for number, (name, path) in enumerate(paths.items() if rate else ()):
        sound = soxr.resample(*soundfile.read(path, dtype="float32"), rate)
        paths[name] = scratch / f"{rate}-{number}.wav"
        noise = np.random.default_rng(number).normal(0, 0.1 * sound.std(), len(sound))
        soundfile.write(paths[name], sound + noise, rate, "FLOAT")
    return paths


def rows_for(source: Source, events: pd.DataFrame, features: FeatureCache) -> Iterator[dict[str, object]]:
    listed = SurveyReader.listing(source, CutSettings(), features, Workers(1))

    @cache
    def described(band: tuple[float, float]) -> tuple[Array, Array, Array, Array]:
        survey = listed.ready(CutSettings(band_hz=band), None).load()
        points = scale(normalize(scale(survey.bags.features.astype(float))), with_std=False).astype(np.float32)
        spread = points.T @ points
        whitening = np.linalg.inv(spread + SHRINKAGE * spread.diagonal().mean() * np.eye(len(spread), dtype=np.float32))
        return points, whitening, np.repeat(survey.segments.names, survey.segments.sizes), survey.segments.boxes

    @cache
    def precision(species: str, band: tuple[float, float]) -> float:
        points, whitening, files, boxes = described(band)
        truth = np.zeros(len(points), bool)
        for call in events[events.species == species].itertuples():
            truth |= (files == call.file) & (boxes[:, 0] < call.end_s) & (boxes[:, 1] > call.start_s)
        figures = []
        for draw in range(DRAWS):
            seen = np.isin(files, np.random.default_rng(draw).permutation(np.unique(files[truth]))[::2])
            scores = points @ (whitening @ points[truth & seen].mean(axis=0))
            figures.append(average_precision_score(truth[~seen], scores[~seen]))
        return float(np.mean(figures))

    usual = choose_band(listed, []).settings.band
    fixed = (DEFAULT_BAND_HZ[0], min(DEFAULT_BAND_HZ[1], usual[1]))
    counts = events.groupby("species").file.nunique().nlargest(MOST_SPECIES)
    for species, draw in ((name, draw) for name in counts.index[counts >= FEWEST_FILES] for draw in range(DRAWS)):
        calls = events[events.species == species].sample(frac=1, random_state=draw).drop_duplicates("file")
        spots = [(call.file, (call.start_s, min(call.end_s, call.start_s + 3))) for call in calls.itertuples()]
        names = np.random.default_rng(draw).permutation(source.names).tolist()
        said = {"labels": Labelling({name: YES if name in calls.file.array else NO for name in names})}
        said |= {f"{count} calls": Labelling(within=dict.fromkeys(spots[:count], YES)) for count in (1, 4, 16)}
        chosen = {way: choose_band(listed, [each]).settings.band for way, each in said.items()}
        bands = {"250 Hz to 12 kHz": fixed, "by rate": usual} | chosen
        moved = sum(band != usual for band in chosen.values()) / len(chosen)
        yield {"species": species, "moved": moved} | {way: precision(species, band) for way, band in bands.items()}


def main(data: Path, names: list[str], scratch: Path) -> None:
    for name in names:
        folder, rate = SETS[name]
        source = Source(name, files_of(data / folder / "audio", rate, scratch))
        events = pd.read_csv(data / folder / "events.csv")
        events = events[events.file.isin(source.names) & (events.species.str.lower() != "unknown")]
        table = pd.DataFrame(rows_for(source, events, FeatureCache(scratch / "cache"))).groupby("species").mean()
        table.loc[f"{name}, mean"] = table.mean()
        print(table.round(2).to_string(), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), sys.argv[2:] or list(SETS), Path(temporary))
