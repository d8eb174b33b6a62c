"""Opening a project's files for a job."""

from __future__ import annotations

from gmil_core.media.extractor import Extractor
from gmil_core.media.source import require_files
from gmil_core.pipeline.survey import SurveyReader
from gmil_core.pipeline.workers import Workers
from gmil_core.progress import Progress
from gmil_core.project.extractors import keep_extractor, kept_extractor
from gmil_core.project.inventory import Inventory, take_stock
from gmil_core.project.project import Project


def every_file(project: Project, progress: Progress) -> Inventory:
    progress("Looking at the files", 0.0)
    inventory = take_stock(project, progress)
    require_files(inventory.source)
    return inventory


def open_reader(inventory: Inventory, progress: Progress, extractor: Extractor | None = None) -> SurveyReader:
    """With a model's ``extractor``, or else with the project's own."""
    project = inventory.project
    source = inventory.source
    cut = project.cut_settings(source.medium)
    digests = {name: seen.digest for name, seen in inventory.read.items()}
    if extractor is None and (kept := kept_extractor(project, cut, digests.values())):
        extractor = kept[0]
    workers = Workers.from_environment()
    reader = SurveyReader.open(source, extractor or cut, project.cache, workers, progress, project.network, digests)
    if extractor is None and source.paths:
        keep_extractor(project, cut, reader.extractor, set(reader.contents.values()))
    return reader
