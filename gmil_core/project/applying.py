"""A saved model on a new folder, as a project of its own so that every page works on the result."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from gmil_core.formats.model_file import SavedModel
from gmil_core.progress import Progress
from gmil_core.project.project import Project
from gmil_core.project.runs import RUN, Run, current_inputs
from gmil_core.project.species import Species
from gmil_core.workflows.annotation import no_verdicts
from gmil_core.workflows.predict import check_applicable, predict
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import read_source, require_files
from gmil_core.workflows.survey import Layout
from gmil_core.workflows.workers import Workers


def project_for(saved: SavedModel, folder: Path, network: str | None) -> Species:
    check_applicable(saved, require_files(read_source(folder)))
    project = Project.create(f"{saved.target} in {folder.name}")
    project.read_in_place(folder)
    project.set_cut_settings(saved.describer.settings)
    project.put("network", network)
    species = Species.all_of(project)[0]
    species.rename(saved.target)
    species.put("cutoff", saved.cutoff)
    return species


def apply_model(saved: SavedModel, species: Species, progress: Progress) -> None:
    project, report = species.project, Report()
    source = project.source()
    inputs = {"the files": current_inputs(species, source, progress)["the files"]}
    parts = list(predict(saved, source, project.cache, Workers(), report, progress, project.network))
    layout = Layout.joined([part.layout for part in parts])
    whole = replace(
        parts[0], layout=layout, logits=np.concatenate([part.logits for part in parts]), verdicts=no_verdicts(layout)
    )
    species.save_result(RUN, Run.of(whole, report, inputs).to_bytes())
