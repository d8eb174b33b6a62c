"""Opening a project's files for a job."""

from __future__ import annotations

from gmil_core.media.extractor import Extractor
from gmil_core.media.sources.source import require_files
from gmil_core.pipeline.reading.band import choose_band
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.progress import Progress
from gmil_core.project.files.extractors import keep_extractor, kept_extractor
from gmil_core.project.files.inventory import Inventory, scan_files
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.project import Project
from gmil_core.project.species import Species


def every_file(project: Project, progress: Progress) -> Inventory:
    progress("Looking at the files", 0.0)
    inventory = scan_files(project, progress)
    require_files(inventory.source)
    return inventory


def open_reader(inventory: Inventory, progress: Progress, extractor: Extractor | None = None) -> SurveyReader:
    """With a model's ``extractor``, or else with the project's own, whose band follows what was said."""
    project = inventory.project
    cut = project.cut_settings(inventory.source.medium)
    digests = {name: seen.digest for name, seen in inventory.read.items()}
    settings = extractor.settings if extractor else cut
    workers = Workers.from_environment()
    reader = SurveyReader.listing(inventory.source, settings, project.cache, workers, progress, digests)
    if extractor:
        return reader.ready(extractor, project.network)
    kept = kept_extractor(project, cut, digests.values())
    if kept and not kept.reason:
        return reader.ready(kept.extractor, project.network)
    choice = choose_band(reader, [current_labelling(species, inventory) for species in Species.all_of(project)])
    if kept and kept.extractor.settings == choice.settings:
        return reader.ready(kept.extractor, project.network)
    reader = reader.ready(choice.settings, project.network, progress)
    if inventory.source.paths:
        keep_extractor(project, cut, reader.extractor, set(reader.contents.values()), choice.reason)
    return reader
