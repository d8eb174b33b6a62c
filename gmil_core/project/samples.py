"""A sample as a project."""

from __future__ import annotations

from gmil_core.errors import InputError
from gmil_core.model.settings import TrainSettings
from gmil_core.project.project import UPLOADS, Project, project_keys
from gmil_core.project.species import Species
from gmil_core.workflows.samples import Sample


def sample_project(sample: Sample) -> Species:
    """The project made from this sample earlier, or a new one."""
    for key in project_keys():
        try:
            if (project := Project.open(key)).get("sample") == sample.name:
                return Species.all_of(project)[0]
        except InputError:
            continue  # Home says what is wrong with it
    project = Project.create(sample.title)
    sample.write(project.folder)
    project.put("data", {"path": UPLOADS, "in_place": False})
    project.put("truth", {"path": sample.truth, "in_place": False})
    species = Species.all_of(project)[0]
    species.set_sheet("labels.csv", (project.folder / "labels.csv").read_bytes())
    species.set_train_settings(TrainSettings(threshold=sample.threshold))
    species.put("truth", {"kind": "files", "positive": [sample.target] if sample.truth.endswith(".csv") else []})
    species.put("t", sample.sweep_to)
    species.rename(sample.target)
    if found := species.match_sheet(project.source().names):
        species.adopt(found, over_typed=True)
    project.put("sample", sample.name)
    return species
