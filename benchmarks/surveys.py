"""Six kinds of recordings, each split into the files that a person works on and new ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.minutes import write_minutes
from benchmarks.tasks import survey_of
from gmil_core.bags import Array, Bags, rows_of, sum_within
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.pipeline.checking.teaching import LONGEST_CHECK_S

# A name stands for all species that start with it.
CHOSEN_ON = {
    "minutes": ("Sylvia cantillans", "Oriolus oriolus", "Parus major", "Petronia petronia", "Periparus ater"),
    "mosquito": ("Culex",),
    "danum": ("gibbon", "great argus", "helmeted hornbill"),
    "donana": ("Galerida theklae", "Curruca"),
    "night": ("Anas platyrhynchos", "Burhinus oedicnemus", "Athene noctua"),
    "whale": ("upcall",),
}
HELD_APART = {
    "minutes": ("Linaria cannabina", "Cyanistes caeruleus", "Fringilla coelebs", "Sylvia atricapilla"),
    "danum": ("rhinoceros hornbill",),
    "night": ("Parus major", "Turdus merula"),
}


@dataclass(frozen=True)
class Search:
    """One species in one set. ``calls`` are stretches that a person might start from."""

    kind: str
    species: str
    segments: Segments
    bags: Bags
    truth: Array
    calls: list[tuple[str, tuple[float, float]]]
    new: Bags
    new_truth: Array

    @property
    def yes(self) -> Array:
        return sum_within(self.truth, self.bags.offsets) > 0


def _truth(segments: Segments, calls: pd.DataFrame) -> Array:
    truth = np.zeros(len(segments.boxes), bool)
    for call in calls.itertuples():
        rows = segments.rows(segments.names.index(call.file))
        starts, ends = segments.boxes[rows, :2].T
        truth[rows] |= np.minimum(ends, call.end_s) - np.maximum(starts, call.start_s) > 1e-3
    return truth


def _searches(kind: str, folder: Path, names: Sequence[str], features: str, network: Path | None) -> Iterator[Search]:
    survey = survey_of(folder / "audio", CutSettings(features=features), network)
    segments = survey.segments
    events = pd.read_csv(folder / "events.csv")
    known, new = (np.flatnonzero((np.arange(len(survey.bags)) % 3 == 2) == is_new) for is_new in (False, True))
    worked_on = segments.take(known)
    for name in names:
        calls = events[events.species.str.startswith(name) & events.file.isin(segments.names)]
        truth = _truth(segments, calls)
        starts = [
            (call.file, (call.start_s, min(call.end_s, call.start_s + LONGEST_CHECK_S)))
            for call in calls[calls.file.isin(worked_on.names)].itertuples()
        ]
        own, unseen = (truth[rows_of(segments.offsets, files)] for files in (known, new))
        bags = replace(survey.bags, prior=None)
        yield Search(kind, name, worked_on, bags.take(known), own, starts, bags.take(new), unseen)


def searches(
    data: Path, sets: Mapping[str, Sequence[str]], features: str = "builtin", network: Path | None = None
) -> Iterator[Search]:
    """No species' name is given to the model."""
    for kind, names in sets.items():
        with TemporaryDirectory() as spliced:
            if kind == "minutes":
                write_minutes(data, Path(spliced))
            yield from _searches(kind, Path(spliced) if kind == "minutes" else data / kind, names, features, network)
