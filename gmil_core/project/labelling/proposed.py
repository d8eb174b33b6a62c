"""Species that a program proposed. They join the project's list at their first yes."""

from __future__ import annotations

from gmil_core.labels.statements import SheetReading, SpeciesStatement, Verdict
from gmil_core.labels.verdicts import YES, spot_of
from gmil_core.project.labelling.sheets import add_species
from gmil_core.project.project import UNNAMED, Project
from gmil_core.project.species import Species, flagged


def proposed(beside: Species, name: str, who: str) -> Species:
    """The one of this name, which is made if there is none."""
    if not (species := Species.named(beside.project, name, with_unlisted=True)):
        (species := add_species(beside, name, who)).change(birdnet_name=name, guessed=True, unlisted=True)
    return species


def list_confirmed(project: Project) -> None:
    """A new project's nameless species makes way for them, unless it has been used."""
    if not (guessed := flagged(project, "guessed")):
        return
    ledger = project.ledger
    latest = {(each.species, spot_of(each.file, each.place)): each for each in ledger.all_verdicts}
    in_use = {each.species for each in latest.values() if each.answer == YES}
    said = [each for each in ledger.statements if isinstance(each, SpeciesStatement)]
    in_use |= {each.species for each in said if not isinstance(each, Verdict | SheetReading)}
    in_use |= {each.species for each in said if isinstance(each, SheetReading) and each.target}
    in_use |= {number for (number,) in project.query("SELECT species FROM results")}
    hidden = guessed - in_use
    every = Species.all_of(project, with_unlisted=True)
    blank = Species.named(project, UNNAMED, with_unlisted=True)
    if blank and blank.id not in in_use and not ledger.verdicts(blank.id) and len(every) > len(hidden) + 1:
        hidden.add(blank.id)
    if len(hidden) == len(every):  # a project needs one species
        hidden.discard(every[0].id)
    for number in hidden ^ flagged(project, "unlisted"):
        Species(project, number).change(unlisted=number in hidden)


def start_species(beside: Species, name: str, who: str) -> Species:
    """The one of this name: an existing one, the nameless one if that is unused, or else a new one."""
    project = beside.project
    if species := Species.named(project, name, with_unlisted=True):
        species.change(guessed=False, unlisted=False)
    elif beside.name == UNNAMED and not any(
        getattr(each, "species", 0) == beside.id for each in project.ledger.statements
    ):
        (species := beside).rename(name)
        species.change(unlisted=False)
    else:
        species = add_species(beside, name, who)
    list_confirmed(project)
    return species
