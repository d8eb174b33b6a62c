"""Looking for every species that a sheet speaks of."""

from __future__ import annotations

from dataclasses import replace

from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.labels.sheets.targets import targets_in
from gmil_core.labels.statements import now
from gmil_core.project.labelling.sheets import EarlierLabels, add_species, point_at, reading_of
from gmil_core.project.project import UNNAMED, Project
from gmil_core.project.species import Species


def unread_targets(species: Species, sheet: int) -> list[str]:
    """The species in this sheet whose labels none of the project's takes from it."""
    ledger = species.project.ledger
    given = ledger.sheets[(reading := reading_of(species, sheet)).sheet]
    targets = targets_in(read_label_sheet(given.content, given.title), reading)
    readings = (own for each in Species.all_of(species.project) for own in ledger.readings(each.id))
    read = {own.target for own in readings if own.sheet == sheet}
    return [target for target in targets if target not in read] if len(targets) > 1 else []


def look_for_all(species: Species, sheet: int, who: str) -> None:
    """Each is read as this species reads the sheet. A species that has no name yet becomes the first."""
    project = species.project
    reading = reading_of(species, sheet)
    in_use = reading.target or project.ledger.verdicts(species.id) or project.ledger.typed(species.id)
    if species.name == UNNAMED and not in_use and (targets := unread_targets(species, sheet)):
        point_at(species, sheet, targets[0], who, EarlierLabels.STAYS)
    for target in unread_targets(species, sheet):
        other = _known_as(project, target) or add_species(species, target, who)
        own = next((each for each in project.ledger.readings(other.id) if each.sheet == sheet), None)
        if not (own and own.target):
            project.record([replace(reading, id=0, species=other.id, target=target, kind=None, who=who, when=now())])


def _known_as(project: Project, target: str) -> Species | None:
    renamed = (
        each for each in Species.all_of(project) if (each.settings.subject or "").casefold() == target.casefold()
    )
    return Species.named(project, target) or next(renamed, None)
