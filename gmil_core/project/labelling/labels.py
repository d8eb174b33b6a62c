"""A species' labels in a project: as they stand, and typing them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from gmil_core.by_identity import ByIdentity
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling, derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import SameFiles, TypedLabel
from gmil_core.labels.verdicts import NO, YES, spot_of
from gmil_core.project.files.inventory import BYTES_FOR_A_CLICK, Inventory, file_index, look, remember
from gmil_core.project.species import SPECIES_REMEMBERED, Species


@lru_cache(maxsize=SPECIES_REMEMBERED)
def _derived(ledger: Ledger, species: int, files: FileIndex, seasons: tuple[str, ...]) -> Labelling:
    return derive(ledger, species, files, seasons)


def labelling_of(species: Species, contents: Mapping[str, str]) -> Labelling:
    """For these files, by name and digest."""
    project = species.project
    files = file_index(ledger := project.ledger, ByIdentity(contents))
    return _derived(ledger, species.id, files, tuple(filter(None, project.settings.locations)))


def current_labelling(species: Species, inventory: Inventory | None = None) -> Labelling:
    return labelling_of(species, (inventory or look(species.project)).contents)


def segment_checks(species: Species, files: FileIndex) -> list[tuple[str, bool]]:
    """The file and the answer of each yes and no that stands on a segment. Those on stretches are in the labelling."""
    given = (each for each in species.project.ledger.verdicts(species.id) if not each.place.is_stretch)
    latest = {spot_of(each.file, each.place): each for each in given}.values()
    return [
        (name, each.answer == YES) for each in latest if each.answer in (YES, NO) and (name := files.find(each.file))
    ]


def type_labels(species: Species, texts: Mapping[str, str], who: str) -> None:
    """A blank takes a label away. Text that cannot be read is kept too, and shown as refused."""
    remember(inventory := look(species.project, texts, BYTES_FOR_A_CLICK))
    files = inventory.certain_index
    kind = species.settings.typed_kind
    species.project.record(
        TypedLabel(species=species.id, file=files.ref(name), text=text.strip(), kind=kind, who=who)
        for name, text in texts.items()
    )


def set_typed_kind(species: Species, kind: str | None, who: str) -> None:
    """For what is typed from now on, and for what was refused. Labels that were read keep their meaning."""
    species.change(typed_kind=kind)
    if refused := current_labelling(species).refused:
        type_labels(species, {name: refusal.text for name, refusal in refused.items()}, who)


def confirm_same_files(species: Species, who: str) -> None:
    """What was said of the replaced files holds for those that have their names now, for every species."""
    inventory = look(species.project)
    files = inventory.index
    replaced = [file for file in current_labelling(species, inventory).set_aside if files.was_replaced(file)]
    successors = {file.content: files.contents[file.name] for file in replaced}
    remember(inventory)
    species.project.record([SameFiles(successors=successors, who=who)])
