"""Drawing a measuring sample of sound or rows while the files go by, in memory that does not grow with them."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, positions_within
from gmil_core.evaluation.sampling import allocation, inclusion_probabilities
from gmil_core.labels.checks.measuring import MeasuringCheck, Sample
from gmil_core.labels.local_labels import Place
from gmil_core.labels.verdicts import NO, YES
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.sampling_units import cell_place, units_of

STRATUM = ["marked", "in_no_file", "level"]


def survey_digest(names: Iterable[str], contents: Mapping[str, str]) -> str:
    """The same for the same files, whatever they are called."""
    return hashlib.sha256(" ".join(sorted(contents.get(name) or name for name in names)).encode()).hexdigest()[:8]


def _place(one: Segments, number: int) -> Place:
    return cell_place(number, float(one.extents[0, 0])) if one.medium.in_sequence else (number, number)


class SampleDrawer:
    """Each unit gets a random key, and each stratum keeps its ``size`` smallest: any first few are a random sample.

    A file's keys depend on its name alone, so the sample is the same however the files are divided into parts.
    """

    def __init__(self, size: int, seed: int) -> None:
        self._size = size
        self._seed = [seed]
        self._settled = 0
        self._names: list[str] = []
        self._counts: list[pd.Series] = []
        self._kept: list[pd.DataFrame] = []
        self._files: dict[str, Segments] = {}

    def add(self, part: Annotation) -> None:
        segments = part.segments
        units = units_of(part)
        answered = [check for check in part.measuring if check.answer != UNKNOWN]
        self._seed[1:] = [len(answered), zlib.crc32(part.saved.target.encode())]  # a later sample has new keys
        is_open = units.known == UNKNOWN
        numbers = {name: file for file, name in enumerate(segments.names)}
        for check in answered:
            if check.answer in (YES, NO) and check.file in numbers:
                unit = units.holding(segments, numbers[check.file], check.place)
                is_open[[] if unit is None else unit] = False
        sizes = np.diff(units.offsets)
        keys = [
            np.random.default_rng([*self._seed, zlib.crc32(name.encode(errors="replace"))]).random(size)
            for name, size in zip(segments.names, sizes, strict=True)
        ]
        table = pd.DataFrame(
            {
                "file": np.repeat(np.arange(len(sizes)), sizes),
                "number": positions_within(units.offsets),
                "places": units.sizes,
                "marked": units.scores >= part.saved.cutoff,
                "in_no_file": units.in_no_file,
                "level": units.levels,
                "key": np.concatenate(keys),
            }
        )[is_open]
        self._settled += int((units.known != UNKNOWN).sum())
        self._names += segments.names
        self._counts = [pd.concat([*self._counts, table.groupby(STRATUM).size()]).groupby(STRATUM).sum()]
        table = self._smallest(table)
        table["file"] = np.array(segments.names, object)[table.file]
        self._kept = [self._smallest(pd.concat([*self._kept, table]))]
        self._files = {
            name: self._files.get(name) or self._outline(segments.of_file(numbers[name]))
            for name in self._kept[0].file.unique()
        }

    def _smallest(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.sort_values("key").groupby(STRATUM).head(self._size).copy()

    @staticmethod
    def _outline(one: Segments) -> Segments:
        """Only what is needed to say where a unit is."""
        return replace(one, boxes=np.zeros(0), spectra=None)

    def sample(self, contents: Mapping[str, str]) -> list[MeasuringCheck]:
        """In random order, so that those answered from the top are a random sample too."""
        if self._counts[0].empty:
            return []
        rng = np.random.default_rng(self._seed)
        strata = self._counts[0].rename("units").reset_index()
        counts = strata.units.to_numpy()
        levels, marked, in_no_file = (strata[name].to_numpy() for name in ("level", "marked", "in_no_file"))
        strata["chance"] = inclusion_probabilities(counts, levels, marked, in_no_file, self._size)
        strata["wanted"] = allocation(counts * strata.chance.to_numpy(), rng)
        kept = self._kept[0].merge(strata, on=STRATUM).sort_values("key")
        drawn = kept[kept.groupby(STRATUM).cumcount() < kept.wanted].sample(frac=1, random_state=rng)
        found = [
            (each.file, _place(self._files[each.file], each.number), round(each.places / each.chance, 2))
            for each in drawn.itertuples()
        ]
        mark = hashlib.sha256(repr([each[1:] for each in found]).encode()).hexdigest()[:6]
        sample = Sample(survey_digest(self._names, contents), self._settled, len(found), mark)
        return [MeasuringCheck(sample, draw, *each) for draw, each in enumerate(found, 1)]
