"""Giving and undoing verdicts."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gmil_core.bags import UNKNOWN
from gmil_core.labels.statements import FileRef, MeasuringAnswer, Verdict
from gmil_core.labels.verdicts import NO, WORDS, spot_of
from gmil_core.media.segments import SegmentPlace
from gmil_core.project.labelling.listening import RefusedError
from gmil_core.project.labelling.proposed import list_confirmed
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.project.store import statements


def record(species: Species, run: Run, answers: Mapping[int, int], who: str) -> str:
    """Save answers for these rows of the run. They are on disk on return. Returns the name for ``undo``."""
    batch = secrets.token_hex(8)
    verdicts = []
    for row, answer in answers.items():
        name = run.segments.names[run.segments.file_of(row)]
        file = FileRef(name, run.contents[name])
        place = run.segments.place_of(int(row))
        verdicts.append(Verdict(species=species.id, file=file, place=place, answer=int(answer), batch=batch, who=who))
    species.project.record(verdicts)
    return batch


@dataclass(frozen=True)
class ShownAnswer:
    """An answer to a segment that was on screen, where it ``was`` shown with that answer.

    It is about the species that was open, unless it names ``another``.
    """

    file: FileRef
    place: SegmentPlace
    answer: int
    was: int
    note: str = ""
    another: int | None = None
    blind: bool = False


def standing(*every: Species) -> list[Verdict]:
    """The latest verdict on each place, newest first."""
    numbers = {species.id for species in every}
    given = (each for each in every[0].project.ledger.all_verdicts if each.species in numbers)
    latest = {(each.species, spot_of(each.file, each.place)): each for each in given}
    return sorted(latest.values(), key=lambda verdict: -verdict.id)


def _with_earlier_note(note: str, earlier: Verdict | None, who: str) -> str:
    """People change only their own notes."""
    if not earlier or earlier.who == who or earlier.note in note:
        return note
    return f"{earlier.note} | {note}" if note else earlier.note


def record_shown(species: Species, answers: Sequence[ShownAnswer], batch: str, who: str) -> None:
    """Save a batch once. None of it is saved if it would overrule an answer that was not shown."""
    given = species.project.ledger.all_verdicts
    if any(verdict.batch == batch for verdict in given):
        return
    files = {each.file for each in answers}
    latest = {(each.species, spot_of(each.file, each.place)): each for each in given if each.file in files}
    present = {each.id: each for each in Species.all_of(species.project, with_unlisted=True)}
    for each in answers:
        if each.another and each.another not in present:
            raise RefusedError("Not saved: that species has been deleted. Reload the page.")
        earlier = latest.get((each.another or species.id, spot_of(each.file, each.place)))
        if earlier and not each.blind and earlier.answer not in (UNKNOWN, each.was, each.answer):
            about = f" as {present[each.another].name}" if each.another else ""
            what = "this stretch" if each.place.is_stretch else f"segment {each.place.number}"
            raise RefusedError(
                f"Not saved: meanwhile {earlier.who or 'somebody'} said {WORDS[earlier.answer]} to {what} "
                f"of '{each.file.name}'{about}. Answer again to change that."
            )
    verdicts = []
    for each in answers:
        owner = each.another or species.id
        spot = spot_of(each.file, each.place)
        earlier = latest.get((owner, spot))
        note = _with_earlier_note(each.note, earlier, who)
        said = Verdict(
            species=owner,
            file=each.file,
            place=each.place,
            answer=each.answer,
            note=note,
            batch=batch,
            who=who,
            blind=each.blind,
        )
        verdicts.append(said)
        # An earlier no may have given the place to another species.
        if earlier and earlier.batch and earlier.answer == NO != each.answer and not each.blind:
            gifts = (latest.get((other, spot)) for other in present if other != owner)
            verdicts += [
                replace(said, species=gift.species, answer=UNKNOWN, note=gift.note)
                for gift in gifts
                if gift and gift.batch == earlier.batch and not each.another
            ]
    species.project.record(verdicts)
    list_confirmed(species.project)


def undo(species: Species, batch: str) -> None:
    """Also what the batch said of other species."""
    said = species.project.ledger.statements
    given = [each.id for each in said if isinstance(each, Verdict | MeasuringAnswer) and each.batch == batch]
    with species.project.transaction() as db:
        statements.delete(db, given)
    list_confirmed(species.project)
