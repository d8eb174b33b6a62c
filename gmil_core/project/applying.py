"""A saved model on a new folder, as a project of its own so that every page works on the result."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from gmil_core.labels.for_model import no_verdicts
from gmil_core.media.opening import read_source
from gmil_core.media.segments import Segments
from gmil_core.media.source import require_files
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.predict import check_applicable, predict
from gmil_core.pipeline.report import Report
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress
from gmil_core.project.files import read_in_place
from gmil_core.project.inventory import take_stock
from gmil_core.project.project import Project
from gmil_core.project.runs import RUN, Run
from gmil_core.project.species import Species
from gmil_core.project.staleness import FILES


def project_for(saved: SavedModel, folder: Path, network: str | None) -> Species:
    check_applicable(saved, require_files(read_source(folder)))
    project = Project.create(f"{saved.target} in {folder.name}")
    read_in_place(project, folder)
    project.set_cut_settings(saved.extractor.settings)
    project.change(network=network)
    species = Species.all_of(project)[0]
    species.rename(saved.target)
    species.change(cutoff=saved.cutoff)
    return species


def apply_model(saved: SavedModel, species: Species, progress: Progress) -> None:
    project = species.project
    report = Report()
    inventory = take_stock(project, progress)
    parts = list(predict(saved, inventory.source, project.cache, Workers(), report, progress, project.network))
    segments = Segments.joined([part.segments for part in parts])
    logits = np.concatenate([part.logits for part in parts])
    whole = replace(parts[0], segments=segments, logits=logits, verdicts=no_verdicts(segments))
    run = Run.of(whole, report, inventory.index.contents, {FILES: inventory.fingerprint})
    species.save_result(RUN, run.to_bytes())
