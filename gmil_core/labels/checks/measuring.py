"""Measuring checks: places drawn at random, and the answers to them. No model learns from these."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.local_labels import SLIVER, Place
from gmil_core.labels.statements import DrawnSample, MeasuringAnswer
from gmil_core.labels.verdicts import NO, YES
from gmil_core.media.medium import Segments
from gmil_core.media.segments import MOSTLY

SAMPLE_COLUMNS = ("sample", "draw", "chance")
ONE_IN = "1 in "  # leads a weight, which as a bare number a spreadsheet would round or give a thousands mark
SAMPLE_NAME = re.compile(r"s([0-9a-f]{8})-(\d+)-([1-9]\d*)-([0-9a-f]{6})")


@dataclass(frozen=True, order=True)
class Sample:
    """One draw of ``size`` places.

    ``survey`` is a digest of the files that it was drawn from, and ``settled`` is how many places it passed over
    because checks that teach had settled them. ``mark`` tells it from other samples.
    """

    survey: str
    settled: int
    size: int
    mark: str

    @property
    def name(self) -> str:
        """One cell of a table, which no spreadsheet takes for a number or a date."""
        return f"s{self.survey}-{self.settled}-{self.size}-{self.mark}"

    @classmethod
    def named(cls, name: str) -> Sample | None:
        found = SAMPLE_NAME.fullmatch(name.casefold())
        return cls(found[1], int(found[2]), int(found[3]), found[4]) if found else None


@dataclass(frozen=True)
class MeasuringCheck:
    """The ``place`` is a stretch, a pixel, or a segment's number twice. ``draw`` counts from 1, in random order.

    ``weight`` is one over its chance of being drawn: how many places it stands for.
    """

    sample: Sample
    draw: int
    file: str
    place: Place
    weight: float
    answer: int = UNKNOWN


def measuring_checks(ledger: Ledger, species: int, files: FileIndex) -> list[MeasuringCheck]:
    """With the latest answer to each. One whose file is not among the ``files`` has a blank for it."""
    answers = {(each.sample, each.draw): each.answer for each in ledger.said_of(species, MeasuringAnswer)}
    samples = {each.name: each.places for each in ledger.said_of(species, DrawnSample)}
    return [
        MeasuringCheck(
            sample, draw, files.find(each.file) or "", each.place, each.weight, answers.get((name, draw), UNKNOWN)
        )
        for name, places in samples.items()
        if (sample := Sample.named(name))
        for draw, each in enumerate(places, 1)
    ]


def _settled_by(one: Segments, check: MeasuringCheck) -> Array:
    overlap = one.medium.overlap_with(one, check.place)
    if not one.medium.in_sequence:
        return np.asarray(overlap > 0)
    lengths = one.boxes[:, 1] - one.boxes[:, 0]
    if check.answer == NO:
        return np.asarray(overlap >= MOSTLY * lengths)
    touched = overlap > SLIVER * lengths
    return np.asarray(touched & (touched.sum() == 1))  # a yes cannot say which of several holds the call


def measured_verdicts(segments: Segments, checks: Iterable[MeasuringCheck]) -> Array:
    """1 or 0 for each segment that one of the checks settles. Where they differ, a yes counts."""
    verdicts = no_verdicts(segments)
    numbers = {name: file for file, name in enumerate(segments.names)}
    own = [each for each in checks if each.answer in (NO, YES) and each.file in numbers]
    files = {name: segments.of_file(numbers[name]) for name in {each.file for each in own}}
    for check in sorted(own, key=lambda each: each.answer):
        with suppress(InputError):  # the file decodes to less than its header says
            verdicts[segments.rows(numbers[check.file])][_settled_by(files[check.file], check)] = check.answer
    return verdicts
