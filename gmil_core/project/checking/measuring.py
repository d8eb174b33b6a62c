"""Drawing measuring checks in a project, answering them, and what they say of the present marks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gmil_core.bags import UNKNOWN
from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.statements import DrawnPlace, DrawnSample, MeasuringAnswer
from gmil_core.labels.verdicts import NO, WORDS, YES
from gmil_core.media.photo.medium import PHOTO
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import Measurement, measure
from gmil_core.pipeline.measuring.point_drawing import PointDrawer, points_for
from gmil_core.pipeline.measuring.sample_drawing import SampleDrawer
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.listening import RefusedError
from gmil_core.project.models.runs import Run, all_runs
from gmil_core.project.species import Species


@lru_cache(maxsize=2)
def _measured(annotation: ByIdentity[Annotation], contents: ByIdentity[Mapping[str, str]]) -> Measurement:
    return measure(annotation.thing, contents.thing)


def measurement_of(species: Species, run: Run) -> Measurement:
    return _measured(ByIdentity(run.annotation(species)), ByIdentity(run.contents))


def open_draws(species: Species, run: Run, answer: int = UNKNOWN) -> list[MeasuringCheck]:
    """Those of the samples that still hold, which have this answer."""
    usable = measurement_of(species, run).usable
    return [check for check in run.annotation(species).measuring if check.sample in usable and check.answer == answer]


def classes_with(species: Species, run: Run) -> dict[Species, Run]:
    """Those whose random points it shares: the exclusive classes that were cut as it was, or else itself alone."""
    if not (species.project.settings.exclusive and run.segments.medium is PHOTO):
        return {species: run}
    runs = all_runs(species.project) | {species: run}
    return {each: own for each, own in runs.items() if np.array_equal(own.segments.boxes, run.segments.boxes)}


def draw_sample(species: Species, run: Run, size: int, who: str) -> None:
    """The same places as the command line would draw. A second click draws the same again, which changes nothing.

    Photos get more than ``size`` where they have many sites or plots.
    """
    project = species.project
    seed = species.settings.training.seed
    classes = classes_with(species, run)
    drawer: SampleDrawer | PointDrawer = SampleDrawer(size, seed)
    if run.segments.medium is PHOTO:
        sites_and_times = sites_and_times_of(species, run.source(project), run.contents)
        drawer = PointDrawer(points_for(sites_and_times, size), seed, sites_and_times)
    drawer.add(*(own.annotation(each) for each, own in classes.items()))
    if not (checks := drawer.sample(run.contents)):
        raise InputError("Every place has been checked already, so there is nothing left to draw.")
    name = checks[0].sample.name
    files = run.files(project)
    places = tuple(DrawnPlace(files.ref(each.file), tuple(map(float, each.place)), each.weight) for each in checks)
    project.record(
        [
            DrawnSample(species=each.id, name=name, places=places, who=who)
            for each in classes
            if all(drawn.name != name for drawn in project.ledger.said_of(each.id, DrawnSample))
        ]
    )


@dataclass(frozen=True)
class ShownDraw:
    """An answer to a drawn place that was on screen, where it ``was`` shown with that answer.

    Among exclusive ``classes``, a yes is for the ``chosen`` one and a no for the rest.
    """

    sample: str
    draw: int
    answer: int
    was: int
    note: str = ""
    classes: Sequence[int] = ()
    chosen: int | None = None


def latest_answers(species: Species, classes: Sequence[int] = ()) -> dict[tuple[str, int], MeasuringAnswer]:
    """Among ``classes``, a yes for any of them stands for the rest."""
    ledger = species.project.ledger
    latest = [
        {(each.sample, each.draw): each for each in ledger.said_of(own, MeasuringAnswer)}
        for own in (species.id, *classes)
    ]
    return latest[0] | {key: each for own in latest[1:] for key, each in own.items() if each.answer == YES}


def record_answers(species: Species, answers: Sequence[ShownDraw], batch: str, who: str) -> None:
    """Save a batch once. None of it is saved if it would overrule an answer that was not shown."""
    if any(each.batch == batch for each in species.project.ledger.said_of(species.id, MeasuringAnswer)):
        return
    latest = latest_answers(species, answers[0].classes)
    for each in answers:
        earlier = latest.get((each.sample, each.draw))
        if earlier and earlier.answer not in (UNKNOWN, each.was, *([] if each.classes else [each.answer])):
            raise RefusedError(
                f"Not saved: meanwhile {earlier.who or 'somebody'} said {WORDS[earlier.answer]} to this place. "
                "Answer again to change that."
            )
    species.project.record(
        MeasuringAnswer(
            species=own,
            sample=each.sample,
            draw=each.draw,
            answer=NO if each.classes and each.answer == YES and own != each.chosen else each.answer,
            note=each.note,
            batch=batch,
            who=who,
        )
        for each in answers
        for own in each.classes or [species.id]
    )
