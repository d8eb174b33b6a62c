"""The next things to check, as a table that a person fills in and gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from gmil_core.errors import count_of
from gmil_core.exports.export import Export, Part, Sink
from gmil_core.formats.manifest import owned_file
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.class_points import CLASS, OTHER
from gmil_core.labels.checks.measuring import ONE_IN, SAMPLE_COLUMNS, MeasuringCheck
from gmil_core.labels.verdicts import NO, UNSURE, WORDS, YES
from gmil_core.media.medium import Medium
from gmil_core.media.photo.medium import PHOTO
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.check_places import TeachingCheck, teaching_checks
from gmil_core.pipeline.measuring.point_drawing import PointDrawer
from gmil_core.pipeline.measuring.sample_drawing import SampleDrawer
from gmil_core.summaries.choices import MEASURE
from gmil_core.summaries.results import Results

VERDICTS = {YES: "1", NO: "0", UNSURE: WORDS[UNSURE]}
Row = tuple[str, TeachingCheck | MeasuringCheck]  # with its species


def checks_table(rows: Sequence[Row], medium: Medium, *, measuring: bool) -> pd.DataFrame:
    places = list(medium.place_columns[:2]) or ["segment"]
    records = []
    for species, check in rows:
        place = check.place if medium.in_sequence else map(int, check.place[: len(places)])
        rest: list[object] = [""]
        if isinstance(check, MeasuringCheck):
            rest = [VERDICTS.get(check.answer, ""), check.sample.name, check.draw, f"{ONE_IN}{check.weight:.2f}"]
        records.append([check.file, *place, species, *rest])
    return pd.DataFrame(records, columns=["file", *places, "species", "verdict", *(SAMPLE_COLUMNS * measuring)])


class _BestToTeach:
    def __init__(self, size: int) -> None:
        self._size = size
        self._best: list[TeachingCheck] = []

    def add(self, part: Annotation) -> None:
        self._best = sorted([*self._best, *teaching_checks(part, self._size)], key=lambda each: -each.priority)
        del self._best[self._size :]

    def sample(self, contents: Mapping[str, str]) -> list[TeachingCheck]:
        return self._best


def _chooser(results: Results, size: int) -> PointDrawer | SampleDrawer | _BestToTeach:
    choices = results.choices
    if choices.checks_for != MEASURE:
        return _BestToTeach(size)
    return (
        PointDrawer(size, choices.seed, results.sites_and_times)
        if results.medium is PHOTO
        else SampleDrawer(size, choices.seed)
    )


def _points_for_all(every: Sequence[Results]) -> tuple[Sink, Callable[[], pd.DataFrame]]:
    """Exclusive classes share their points, each of which is answered with a class's name."""
    first = every[0]
    drawer = PointDrawer(first.choices.checks, first.choices.seed, first.sites_and_times)

    def table() -> pd.DataFrame:
        points = checks_table([("", each) for each in drawer.sample(first.files.contents)], PHOTO, measuring=True)
        return points.drop(columns="species").rename(columns={"verdict": CLASS})

    return lambda part: drawer.add(*part), table


def _choosing(every: Sequence[Results]) -> tuple[Sink, Callable[[], pd.DataFrame]]:
    """What takes the parts, and what gives the table afterwards. The species share the checks, and take turns."""
    choices = every[0].choices
    if choices.exclusive and choices.checks_for == MEASURE and every[0].medium is PHOTO:
        return _points_for_all(every)
    sizes = (len(range(at, choices.checks, len(every))) for at in range(len(every)))
    choosers = [_chooser(every[0], size) for size in sizes if size]

    def take(part: Part) -> None:
        for chooser, annotation in zip(choosers, part, strict=False):
            chooser.add(annotation)

    def table() -> pd.DataFrame:
        by_species = [
            [(results.saved.target, check) for check in chooser.sample(results.files.contents)]
            for chooser, results in zip(choosers, every, strict=False)
        ]
        rows = [row for turn in zip_longest(*by_species) for row in turn if row]
        return checks_table(rows, every[0].medium, measuring=choices.checks_for == MEASURE)

    return take, table


class ToCheckTable(Export):
    label = "things to check (CSV)"
    file_name = "to_check.csv"
    about = "The next things to check. Fill in 'verdict' with 1 or 0, and give the table back whole."
    heeds = ("checks", "checks_for")
    in_app = False  # Review asks them itself

    def download(self, whole: Part, every: Sequence[Results]) -> bytes:
        take, table = _choosing(every)
        take(whole)
        return csv_bytes(table())

    @contextmanager
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> Iterator[Sink]:
        take, make = _choosing(every)
        yield take
        table = make()
        commits.enter_context(owned_file(path)).write_bytes(csv_bytes(table))
        answer = f"'{CLASS}' with a class's name or '{OTHER}'" if CLASS in table else "'verdict' with 1 or 0"
        every[0].notices.append(
            f"Wrote {count_of(len(table), 'thing')} to check to {path}. "
            f"From the top, fill in {answer}, and give the table back whole, beside any earlier ones."
            if len(table)
            else f"Nothing is left to check, so {path} has no rows."
        )
