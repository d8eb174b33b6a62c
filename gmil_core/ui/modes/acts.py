"""Saving what was said on the workbench. An act names all that it is about, so any page can save it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from gmil_core.labels.statements import FileRef
from gmil_core.labels.verdicts import YES
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.project.checking import verdicts
from gmil_core.project.checking.measuring import ShownDraw, record_answers
from gmil_core.project.checking.verdicts import ShownAnswer
from gmil_core.project.labelling.listening import LabelChange, RefusedError, change_labels
from gmil_core.project.labelling.proposed import proposed, start_species
from gmil_core.project.models.runs import load_run
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.learning import learn_soon
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.wording import in_app_words

# By batch. Kept by the process, as the outbox's numbers are, so that a tab hears of it after a reload too.
refusals: dict[str, str] = {}


def scope_of(species: Species) -> str:
    return f"{species.project.key}/{species.id}"


def _place(species: Species, file: FileRef, number: int, box: list[float]) -> SegmentPlace:
    """With its outline, unless the files have been cut anew since it was shown."""
    if number != STRETCH and (run := load_run(species)) and (one := run.of_file(file)):
        is_there = number < len(one.boxes) and one.boxes[number].tolist() == box
        if is_there:
            return one.place_of(number)
    return SegmentPlace(number, tuple(map(float, box)))


def _owner(species: Species, segment: Json, who: str) -> int | None:
    """The species that the answer is about, unless that is the open one."""
    named = segment.get("species")
    number = proposed(species, named, who).id if isinstance(named, str) else named
    return None if number == species.id else number


def _answers(species: Species, act: Json, who: str) -> Iterator[ShownAnswer]:
    for verdict in act["verdicts"]:
        file = FileRef(verdict["file"], verdict["content"])
        for segment in verdict["segments"]:
            place = _place(species, file, STRETCH if segment.get("isStretch") else segment["number"], segment["box"])
            whose = (_owner(species, segment, who), bool(segment.get("isBlind")))
            yield ShownAnswer(file, place, verdict["answer"], segment["was"], verdict["note"], *whose)
            if another := verdict.get("givenTo"):
                yield ShownAnswer(file, place, YES, segment["theirsWas"], verdict["note"], another)


def _draws(act: Json) -> Iterator[ShownDraw]:
    for verdict in act["verdicts"]:
        for segment in (each for each in verdict["segments"] if each.get("isDrawn")):
            sample, _, draw = segment["number"].partition("/")
            yield ShownDraw(
                sample,
                int(draw),
                verdict["answer"],
                segment["was"],
                verdict["note"],
                verdict.get("classes", ()),
                verdict.get("chosen"),
            )


def _save_labels(species: Species, act: Json, who: str) -> None:
    for name, own in groupby(act["changes"], lambda change: change.get("species")):
        changes = [
            LabelChange(tuple(map(float, each["place"])), each["text"], each["was"], tuple(each.get("band", ())))
            for each in own
        ]
        owner = start_species(species, name, who) if name else species
        change_labels(owner, FileRef(act["file"], act["content"]), changes, act["bareNumber"], who)


def save_act(scope: str, act: Json, who: str) -> None:
    """It goes to the species that was on screen at the time."""
    key, _, number = scope.rpartition("/")
    species = Species(Project.open(key), int(number))
    try:
        match act["act"]:
            case "verdicts" if drawn := list(_draws(act)):
                record_answers(species, drawn, act["batch"], who)
            case "verdicts":
                verdicts.record_shown(species, list(_answers(species, act, who)), act["batch"], who)
                learn_soon(species)
            case "undo":
                verdicts.undo(species, act["of"])
                learn_soon(species)
            case "labels":
                check_files(species.project)
                _save_labels(species, act, who)
            case "prefer":
                species.project.change(review_speed=float(act["speed"]), review_context=float(act["context"]))
    except RefusedError as error:
        refusals[act["batch"]] = in_app_words(error)
