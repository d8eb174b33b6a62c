"""Find more like this: one more yes for the model, from any page."""

from __future__ import annotations

import secrets
from collections.abc import Sequence

from gmil_core.labels.statements import FileRef
from gmil_core.labels.verdicts import YES
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.progress import Progress
from gmil_core.project.checking import verdicts
from gmil_core.project.files.inventory import BYTES_FOR_A_CLICK, look, remember
from gmil_core.project.labelling.examples import upload_example
from gmil_core.project.labelling.listening import LabelChange, change_labels
from gmil_core.project.models.learning import can_learn
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import TRAINING, train
from gmil_core.project.species import Species
from gmil_core.ui.frame import busy, start
from gmil_core.ui.learning import learn_soon

DIGITS = 3  # as the workbench rounds a stretch that it labels


def _say_yes(species: Species, file: FileRef, place: Sequence[float], rate: float | None, who: str) -> None:
    if rate:
        remember(inventory := look(species.project, [file.name], BYTES_FOR_A_CLICK))
        file = file if file.content else inventory.certain_index.ref(file.name)
        spot = SegmentPlace(STRETCH, (round(float(place[0]), DIGITS), round(float(place[1]), DIGITS), 0.0, rate / 2))
    elif (run := load_run(species)) and (one := run.of_file(file)):
        spot = one.place_of(int(one.medium.overlap_with(one, place).argmax()))
    else:  # a photo that has not been cut has only points
        change_labels(species, file, [LabelChange(tuple(map(float, place)), "yes", "no")], "share", who)
        return
    said = next((each.answer for each in verdicts.standing(species) if (each.file, each.place) == (file, spot)), None)
    if said != YES:
        verdicts.record_shown(species, [verdicts.ShownAnswer(file, spot, YES, said or 0)], secrets.token_hex(8), who)


def _needs_training(species: Species) -> bool:
    """A model that does not follow its checks is not replaced for an example."""
    run = load_run(species)
    return run is None or (run.follows_checks and not can_learn(species, run))


def find_like(species: Species, file: FileRef, place: Sequence[float], rate: float | None, who: str) -> None:
    """``place`` is a stretch of a recording with this sample ``rate``, or a point."""
    _say_yes(species, file, place, rate, who)
    if _needs_training(species) and not busy(species):
        start(species, TRAINING, train)
    else:
        learn_soon(species)


def find_like_upload(species: Species, name: str, content: bytes, place: Sequence[float]) -> None:
    def work(species: Species, progress: Progress) -> None:
        run = load_run(species)
        reader = open_reader(every_file(species.project, progress), progress, run.saved.extractor if run else None)
        upload_example(species, reader.extractor, name, content, place)
        if _needs_training(species):
            train(species, progress)

    start(species, "Learning from the example", work)
