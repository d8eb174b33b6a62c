"""Projects to test on."""

from gmil_core.exports.segments import SegmentTable
from gmil_core.project.files.changes import read_in_place
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.labelling.sheets import give_sheet
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from gmil_core.project.project import Project
from gmil_core.project.species import Species

WHO = "tester"


def make_project(folder, data="files", trained=True, sheet="labels.csv"):
    project = Project.create("Test survey")
    read_in_place(project, folder / data)
    species = Species.all_of(project)[0]
    if sheet:
        give_sheet(species, sheet, (folder / sheet).read_bytes(), WHO)
    if trained:
        train(species)
    return species


def give(species, text, title="sheet.csv"):
    """Returns the sheet's number."""
    give_sheet(species, title, text.encode(), WHO)
    return species.project.ledger.readings(species.id)[-1].sheet


def labels_of(species):
    return {name: label.spelled_out for name, label in current_labelling(species).labels.items()}


def table_of(species):
    return load_run(species).annotation(species).segment_table()


def exported_segments(species):
    run = load_run(species)
    return SegmentTable("out").download(*results_of_all({species: run}, run.source(species.project)))
