"""Verdicts belong to a place in a file. This finds the segments that they settle, however the file is now cut."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import FileRef, TypedLabel, Verdict
from gmil_core.media.medium import Segments
from gmil_core.media.segments import SegmentPlace

YES = 1
NO = 0
UNSURE = 2
WORDS = {YES: "yes", NO: "no", UNSURE: "unsure", UNKNOWN: "cleared"}
SAME_PLACE = 1e-6  # a spreadsheet drops the last digits


@dataclass(frozen=True)
class SegmentAnswers:
    """Each segment's YES, NO, UNSURE or UNKNOWN, and how many verdicts settle no segment of these files as cut."""

    answers: Array
    set_aside: int

    @property
    def verdicts(self) -> Array:
        return np.where(self.answers == UNSURE, UNKNOWN, self.answers).astype(np.int8)


def spot_of(file: FileRef | str, place: SegmentPlace) -> tuple[FileRef | str, tuple[float, ...] | int]:
    """Equal for verdicts on one segment, or on one stretch."""
    return file, place.box[:2] if place.is_stretch else place.box or place.number


def stretch_labels(verdicts: Sequence[Verdict]) -> list[TypedLabel]:
    """A verdict on a stretch labels that stretch: a yes cannot say which of its segments holds the call."""
    texts = {YES: WORDS[YES], NO: WORDS[NO]}
    return [
        TypedLabel(
            id=each.id, species=each.species, file=each.file, text=texts.get(each.answer, ""), within=each.place.box[:2]
        )
        for each in verdicts
        if each.place.is_stretch
    ]


def latest_by_stretch(verdicts: Sequence[Verdict], files: FileIndex) -> dict[tuple[str, float, float], Verdict]:
    """By the file's present name, the start and the end."""
    named = ((files.find(each.file), each) for each in verdicts if each.place.is_stretch)
    return {(name, each.place.box[0], each.place.box[1]): each for name, each in named if name}


def _same_segment(boxes: Array, place: SegmentPlace) -> int | None:
    """The segment that lies exactly there. Its number may have changed, as when more syllables are found."""
    if place.is_stretch or len(place.box) != boxes.shape[1]:
        return None
    if 0 <= place.number < len(boxes) and (np.abs(boxes[place.number] - place.box) <= SAME_PLACE).all():
        return place.number
    same = np.flatnonzero((np.abs(boxes - place.box) <= SAME_PLACE).all(axis=1))
    return int(same[0]) if place.box and len(same) else None


def _answer_file(one: Segments, verdicts: Sequence[Verdict], answers: Array) -> int:
    """Fill in one file's ``answers``. Returns how many of the verdicts settle nothing."""
    exact = {}
    elsewhere = {}
    for verdict in verdicts:
        if (number := _same_segment(one.boxes, verdict.place)) is None:
            elsewhere[verdict.place.box or verdict.place.number] = verdict
        else:
            exact[number] = verdict.answer
    unused = 0
    for answer in (NO, YES):
        places = [verdict.place for verdict in elsewhere.values() if verdict.answer == answer]
        unused += len(places)
        if fitting := [place for place in places if len(place.box) == one.boxes.shape[1]]:
            for settled in one.medium.settled_by(one, fitting, present=answer == YES):
                answers[settled] = answer
                unused -= bool(settled.any())
    answers[list(exact)] = list(exact.values())
    return unused


def latest_by_segment(one: Segments, files: FileIndex, verdicts: Sequence[Verdict]) -> dict[int, Verdict]:
    """For one file, the verdict that was last given on each of its present segments."""
    own = [verdict for verdict in verdicts if files.find(verdict.file) == one.names[0]]
    return {number: each for each in own if (number := _same_segment(one.boxes, each.place)) is not None}


def answer_segments(segments: Segments, files: FileIndex, verdicts: Sequence[Verdict]) -> SegmentAnswers:
    """``verdicts`` are in the order given; a later one on the same place replaces an earlier.

    Those on stretches are left to the labels.
    """
    numbers = {name: file for file, name in enumerate(segments.names)}
    by_file = defaultdict(list)
    fileless = {}
    for verdict in (each for each in verdicts if not each.place.is_stretch):
        if (file := numbers.get(files.find(verdict.file) or "")) is None:
            fileless[verdict.file, verdict.place] = verdict.answer
        else:
            by_file[file].append(verdict)
    answers = np.full(segments.offsets[-1], UNKNOWN, np.int8)
    set_aside = sum(answer in (YES, NO) for answer in fileless.values())
    for file, own in by_file.items():
        set_aside += _answer_file(segments.of_file(file), own, answers[segments.rows(file)])
    return SegmentAnswers(answers, set_aside)
