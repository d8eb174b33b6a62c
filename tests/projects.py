"""Projects to test on."""

from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.training import train


def make_project(folder, data="files", trained=True):
    project = Project.create("Test survey")
    project.read_in_place(folder / data)
    species = Species.all_of(project)[0]
    species.set_sheet("labels.csv", (folder / "labels.csv").read_bytes())
    species.adopt(species.match_sheet(project.source().names), over_typed=True)
    if trained:
        train(species)
    return species
