"""Labels given on the workbench: of a whole file, or of a stretch or a point in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gmil_core.errors import InputError
from gmil_core.labels.statements import FileRef, TypedLabel
from gmil_core.labels.text import parse_typed
from gmil_core.project.files.inventory import BYTES_FOR_A_CLICK, look, remember
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.species import Species


class RefusedError(InputError):
    """An answer that was not saved, and that trying again would not save."""


@dataclass(frozen=True)
class LabelChange:
    """An empty ``place`` is the whole file. ``was`` is the label that was on screen. A blank is no label."""

    place: tuple[float, ...]
    text: str
    was: str
    band_hz: tuple[float, ...] = ()


def _meaning(text: str, kind: str | None) -> str:
    try:
        label = parse_typed(text, kind, "Not saved")
    except InputError as error:
        raise RefusedError(str(error)) from error
    return label.spelled_out if label else ""


def change_labels(species: Species, file: FileRef, changes: Sequence[LabelChange], bare_number: str, who: str) -> None:
    """All are saved or none. ``bare_number`` is the kind of a number with no unit, unless the species has chosen."""
    inventory = look(species.project, [file.name], BYTES_FOR_A_CLICK)
    if (name := inventory.index.find(file)) is None:
        raise RefusedError(f"Not saved: '{file.name}' has been removed or replaced since it was shown.")
    said = current_labelling(species, inventory)
    chosen = species.settings.typed_kind
    amounts = chosen if chosen in ("count", "share") else bare_number

    def kind_of(text: str) -> str | None:
        return amounts if any(map(str.isdigit, text)) else None

    typed = []
    for change in changes:
        label = said.within.get((name, change.place)) if change.place else said.labels.get(name)
        current = label.spelled_out if label else ""
        kind = kind_of(change.text)
        if current == _meaning(change.text, kind):
            continue
        if current and current != _meaning(change.was, kind_of(change.was)):
            raise RefusedError(f"Not saved: '{name}' was labelled {current} meanwhile. Answer again to change that.")
        ref = inventory.certain_index.ref(name)
        typed.append(
            TypedLabel(
                species=species.id,
                file=ref,
                text=change.text,
                kind=kind,
                within=change.place,
                band_hz=change.band_hz,
                who=who,
            )
        )
    remember(inventory)
    species.project.record(typed)
