"""Drawing measuring checks in a project, answering them, and what they say of the present marks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gmil_core.bags import UNKNOWN
from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.statements import DrawnPlace, DrawnSample, MeasuringAnswer
from gmil_core.labels.verdicts import WORDS
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import Measurement, measure
from gmil_core.pipeline.measuring.sample_drawing import SampleDrawer
from gmil_core.project.labelling.listening import RefusedError
from gmil_core.project.models.runs import Run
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


def draw_sample(species: Species, run: Run, size: int, who: str) -> None:
    """The same places as the command line would draw. A second click draws the same again, which changes nothing."""
    drawer = SampleDrawer(size, species.settings.training.seed)
    drawer.add(run.annotation(species))
    if not (checks := drawer.sample(run.contents)):
        raise InputError("Every place has been checked already, so there is nothing left to draw.")
    name = checks[0].sample.name
    if all(each.name != name for each in species.project.ledger.said_of(species.id, DrawnSample)):
        files = run.files(species.project)
        places = tuple(DrawnPlace(files.ref(each.file), tuple(map(float, each.place)), each.weight) for each in checks)
        species.project.record([DrawnSample(species=species.id, name=name, places=places, who=who)])


@dataclass(frozen=True)
class ShownDraw:
    """An answer to a drawn place that was on screen, where it ``was`` shown with that answer."""

    sample: str
    draw: int
    answer: int
    was: int
    note: str = ""


def latest_answers(species: Species) -> dict[tuple[str, int], MeasuringAnswer]:
    return {(each.sample, each.draw): each for each in species.project.ledger.said_of(species.id, MeasuringAnswer)}


def record_answers(species: Species, answers: Sequence[ShownDraw], batch: str, who: str) -> None:
    """Save a batch once. None of it is saved if it would overrule an answer that was not shown."""
    if any(each.batch == batch for each in species.project.ledger.said_of(species.id, MeasuringAnswer)):
        return
    latest = latest_answers(species)
    for each in answers:
        if (earlier := latest.get((each.sample, each.draw))) and earlier.answer not in (UNKNOWN, each.was, each.answer):
            raise RefusedError(
                f"Not saved: meanwhile {earlier.who or 'somebody'} said {WORDS[earlier.answer]} to this place. "
                "Answer again to change that."
            )
    species.project.record(
        MeasuringAnswer(
            species=species.id,
            sample=each.sample,
            draw=each.draw,
            answer=each.answer,
            note=each.note,
            batch=batch,
            who=who,
        )
        for each in answers
    )
