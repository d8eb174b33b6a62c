"""A sample as a project."""

from __future__ import annotations

from contextlib import suppress

from gmil_core.errors import InputError
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.samples import Sample
from gmil_core.project.files.changes import UPLOADS, add_table
from gmil_core.project.labelling.sheets import give_sheet
from gmil_core.project.project import Project, project_keys
from gmil_core.project.species import Species
from gmil_core.project.store.settings import Location, TruthChoice


def sample_project(sample: Sample) -> Species:
    """The project made from this sample earlier, or a new one."""
    for key in project_keys():
        with suppress(InputError):  # Home says what is wrong with it
            if Project.on_shelf(key).sample == sample.name:
                return Species.all_of(Project.open(key))[0]
    project = Project.create(sample.title)
    if sample.table:
        add_table(project, sample.table, (sample.folder / sample.table).read_bytes())
        truth = TruthChoice("column", column=sample.truth, positive=(sample.target,))
    else:
        sample.write(project.folder)
        project.change(data=Location(UPLOADS))
        positive = (sample.target,) if sample.truth.endswith(".csv") else ()
        truth = TruthChoice("files", Location(sample.truth), positive=positive)
    species = Species.all_of(project)[0]
    species.rename(sample.target)
    give_sheet(species, "labels.csv", (sample.folder / "labels.csv").read_bytes(), "the simulation")
    training = TrainSettings(threshold=sample.threshold)
    species.change(training=training, truth=truth, experiment_threshold=sample.sweep_to)
    project.change(sample=sample.name)
    return species
