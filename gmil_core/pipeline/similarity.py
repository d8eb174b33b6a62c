"""Ranking a survey's segments by likeness to an example, and better with each yes and no. It needs no labels.

    index, _ = LikenessIndex.of(reader, folder)
    example = index.example_at(file, (12.4, 13.1))
    scores = index.scores(example, verdicts)
    rows = index.best(scores, verdicts == UNKNOWN, 24)

A place is a recording's ``(start_s, end_s)``, perhaps with ``low_hz, high_hz``; a photo's ``(x, y)``, perhaps with
``width, height``; or a table's first and last segment. An empty place is the whole file.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gmil_core.bags import Array, positions_within
from gmil_core.errors import InputError
from gmil_core.formats.array_files import ArrayFile, array_writer, mapped
from gmil_core.media.segments import FileSegments, Segments
from gmil_core.pipeline.first_look import spread
from gmil_core.pipeline.ranks import files_of_rows, rank_within
from gmil_core.pipeline.survey import SurveyReader, nothing_usable
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread

DIRECTIONS = 128
WHITENING = 0.25  # a direction is divided by this power of its variance: halfway to all counting alike
EMBEDDING_WIDTH = 256  # from this many features up they share a unit, and a row's length is mostly loudness
SAMPLE_FILES = 1000
SAMPLE_ROWS = 6000
ROWS_AT_A_TIME = 2048
CONTEXT_SEGMENTS = 8  # on each side: a call is known by the song around it too
# Some segments are near to everything. A segment's likeness to its nearest in other files is held against it.
CROWD = 20
CROWD_WEIGHT = 0.5
# Answers are followed by a kernel ridge regression, since a species has several calls that are not alike.
SHARPNESS = 3.0
RIDGE = 0.2
SHORTLIST = 50_000  # segments that it reranks, so that a page of answers costs little in any survey
MOST_ANSWERS = 500  # of each kind


def _unit(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_A_TIME) for start in range(0, count, ROWS_AT_A_TIME))


def _sample(rows: Array, most: int = SAMPLE_ROWS) -> Array:
    return np.sort(np.random.default_rng(0).choice(rows, min(len(rows), most), replace=False))


def _kernel(points: Array, others: Array) -> Array:
    return np.exp(SHARPNESS * (points @ others.T - 1))


def _levelled(features: Array) -> Array:
    return _unit(features.astype(np.float32)) if features.shape[1] >= EMBEDDING_WIDTH else features.astype(float)


def _with_context(points: Array) -> Array:
    numbers = np.arange(len(points))
    first = np.maximum(numbers - CONTEXT_SEGMENTS, 0)
    stop = np.minimum(numbers + CONTEXT_SEGMENTS + 1, len(points))
    sums = np.cumsum(np.pad(points, ((1, 0), (0, 0))), axis=0, dtype=float)
    return _unit(points + (sums[stop] - sums[first]) / (stop - first)[:, None])


@dataclass(frozen=True)
class Projection:
    """From features to short rows of length 1, whose products say how alike two segments are."""

    mean: Array
    axes: Array

    @classmethod
    def learn(cls, features: Array) -> Projection:
        sample = _levelled(features[_sample(np.arange(len(features)))])
        mean = sample.mean(axis=0)
        spread = sample.std(axis=0)
        spread[spread <= 1e-6 * np.abs(mean)] = np.inf  # a constant feature says nothing
        scaled = (sample - mean) / spread
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        weights = np.maximum(variances[-DIRECTIONS:], 1e-3) ** -WHITENING
        return cls(mean, axes[:, -DIRECTIONS:] * weights / spread[:, None])

    def points(self, features: Array, *, in_sequence: bool) -> Array:
        """Of one file."""
        points = np.empty((len(features), self.axes.shape[1]), np.float32)
        for rows in _blocks(len(features)):
            points[rows] = _unit((_levelled(features[rows]) - self.mean) @ self.axes)
        return (_with_context(points) if in_sequence else points).astype(np.float32)


def _crowding(points: Array, files: Array, progress: Progress) -> Array:
    sample = _sample(np.arange(len(points)))
    nearest = min(CROWD, len(sample))
    crowding = np.empty(len(points), np.float32)
    others = points[sample].T
    for rows in _blocks(len(points)):
        progress("Sorting the segments by likeness", rows.start / len(points))
        likeness = points[rows] @ others
        likeness[files[rows, None] == files[sample]] = 0
        likeness.partition(-nearest, axis=1)
        crowding[rows] = likeness[:, -nearest:].mean(axis=1)
    return crowding


def _example(one: Segments, points: Array, place: Sequence[float]) -> Array:
    weights = one.medium.overlap_with(one, place) if len(place) else np.ones(len(points))
    if not weights.any():
        raise InputError(f"No segment of '{one.names[0]}' lies there. Select more, or cut the files another way.")
    return _unit(weights @ points).astype(np.float32)


@dataclass(frozen=True)
class LikenessIndex:
    """A short row for each segment, on disk. Making it takes seconds; ranking with it, milliseconds."""

    segments: Segments
    projection: Projection
    points: Array
    crowding: Array

    @classmethod
    @one_thread()
    def of(cls, reader: SurveyReader, folder: Path, progress: Progress = silent) -> tuple[LikenessIndex, ArrayFile]:
        """With the file in ``folder`` that holds its points. Only one recording's features are in memory at a time."""
        medium = reader.extractor.settings.medium
        some = set(spread(reader.source.names, SAMPLE_FILES))
        each = max(2 * SAMPLE_ROWS // len(some), 1)
        learned_from = reader.described(some, progress, "Learning what the segments are like")
        sample = [file.features[_sample(np.arange(len(file.features)), each)] for _, file in learned_from]
        if not sample:
            raise nothing_usable(reader.source, reader.report)
        if not sum(map(len, sample)):
            raise InputError("No file has any segment, so there is nothing to search. Cut the files another way.")
        projection = Projection.learn(np.concatenate(sample))
        bare = {}
        with array_writer(folder) as writer:
            for name, file in reader.described(None, progress):
                writer.append(projection.points(file.features, in_sequence=medium.in_sequence))
                bare[name] = replace(file, features=np.zeros(0))
            stored = writer.finish()
        segments = Segments.of_files(medium, bare)
        points = mapped(folder, stored)
        return cls(segments, projection, points, _crowding(points, files_of_rows(segments), progress)), stored

    def example_at(self, file: int, place: Sequence[float] = ()) -> Array:
        """From one of the survey's own files, by its number."""
        return _example(self.segments.of_file(file), self.points[self.segments.rows(file)], place)

    def example_of_rows(self, rows: Sequence[int] | Array) -> Array:
        """From selected segments."""
        return _unit(self.points[np.asarray(rows, int)].mean(axis=0))

    @one_thread()
    def example_from(self, name: str, outside: FileSegments, place: Sequence[float] = ()) -> Array:
        """From any file, as the survey's extractor described it."""
        one = Segments.of_files(self.segments.medium, {name: outside})
        return _example(one, self.projection.points(outside.features, in_sequence=one.medium.in_sequence), place)

    @one_thread()
    def scores(self, example: Array | None, verdicts: Array | None = None) -> Array:
        """Each segment's similarity, from -1 to 1. ``verdicts`` has 1, 0 or UNKNOWN for each segment.

        The example counts as one more yes. With no yes at all, every score is 0.
        """
        verdicts = np.zeros(0) if verdicts is None else verdicts
        yes, no = (self.points[_sample(np.flatnonzero(verdicts == answer), MOST_ANSWERS)] for answer in (1, 0))
        if example is not None:
            yes = np.vstack([yes, example])
        if not len(yes):
            return np.zeros(len(self.points))
        likeness = self.points @ _unit(yes.mean(axis=0))
        likeness -= CROWD_WEIGHT * (self.crowding - self.crowding[likeness.argmax()])  # the example itself keeps its 1
        if len(yes) + len(no) == 1:
            return np.clip(likeness, -1, 1).astype(float)
        known = np.vstack([yes, no])
        wanted = np.arange(len(known)) < len(yes)
        weights = np.linalg.solve(_kernel(known, known) + RIDGE * np.eye(len(known)), wanted).astype(np.float32)
        shortlist = np.argpartition(-likeness, min(SHORTLIST, len(likeness)) - 1)[:SHORTLIST]
        scores = np.full(len(self.points), -1.0)
        for block in _blocks(len(shortlist)):
            scores[shortlist[block]] = _kernel(self.points[shortlist[block]], known) @ weights
        return np.clip(scores, -1, 1)

    def best(self, scores: Array, offered: Array, count: int, per_file: int = 3) -> Array:
        """The rows for one page of a gallery, best first, among the ``offered`` (a mask).

        A file gives more than ``per_file`` only if the other files cannot fill the page.
        """
        rows = np.flatnonzero(offered)
        turn = rank_within(scores[rows], files_of_rows(self.segments)[rows]) // per_file
        page = rows[np.lexsort((-scores[rows], turn))[:count]]
        return page[np.argsort(-scores[page], kind="stable")]

    def best_by_file(self, scores: Array) -> dict[str, float]:
        """The score of each file's likeliest segment."""
        names = self.segments.names
        return {name: float(scores[self.segments.rows(file)].max(initial=-1)) for file, name in enumerate(names)}

    def table(self, scores: Array) -> pd.DataFrame:
        """One row per segment, most similar first."""
        segments = self.segments
        columns = {
            "file": np.repeat(np.array(segments.names, dtype=object), segments.sizes),
            "segment": positions_within(segments.offsets),
            **dict(zip(segments.medium.place_columns, segments.medium.rounded(segments.boxes).T, strict=True)),
            "similarity": scores.round(6),
        }
        return pd.DataFrame(columns).sort_values("similarity", ascending=False, kind="stable")
