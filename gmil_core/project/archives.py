"""A project as one ZIP that opens on another computer."""

from __future__ import annotations

import json
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Collection
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO

from gmil_core.errors import InputError
from gmil_core.media.catalog import MEDIA, medium_named
from gmil_core.media.sources.source import split_season
from gmil_core.media.sources.zips import unpack_zip
from gmil_core.media.truth import truth_files
from gmil_core.project.files.changes import SEASONS, TABLES, UPLOADS
from gmil_core.project.files.inventory import shown_names, source_on_disk
from gmil_core.project.labelling.examples import EXAMPLES_FOLDER
from gmil_core.project.models.comparisons import EXPERIMENT, OWN_LABELS
from gmil_core.project.models.runs import ARRAYS, array_files
from gmil_core.project.models.staleness import TRUTH
from gmil_core.project.project import Project, new_folder, shelf
from gmil_core.project.species import Species
from gmil_core.project.store import database
from gmil_core.project.store.fingerprints import fingerprint
from gmil_core.project.store.settings import Location


def data_files(project: Project) -> dict[str, Path]:
    """The data, by its name inside an archive."""
    source = source_on_disk(project)
    if not source.paths:
        return {f"{TABLES}/{name}": path for name, path in source.on_disk.items()}
    return {
        f"{SEASONS if split_season(name, source.seasons)[0] else UPLOADS}/{name}": source.paths[name]
        for name in shown_names(project, source)
    }


def _take_in_data(copy: Project, names: Collection[str]) -> None:
    """Point the copy at the data within itself, given its names inside an archive."""
    if (first := next(iter(names))).startswith(TABLES):
        copy.change(data=Location(first))
        return
    folders = {season: f"{SEASONS}/{season}" if season else UPLOADS for season in copy.settings.locations}
    (data_name, data), *seasons = [
        (season, Location(folder))
        for season, folder in folders.items()
        if any(name.startswith(f"{folder}/") for name in names)
    ]
    copy.change(data=data, data_name=data_name, seasons=dict(seasons))


def _move_truth(species: Species, files: Location) -> None:
    """Comparisons that were made from it stay current."""
    before = species.settings.truth
    species.change(truth=(after := replace(before, files=files)))
    for name in (OWN_LABELS, EXPERIMENT):
        document = json.loads(species.result(name) or "{}")
        if document.get("inputs", {}).get(TRUTH) == fingerprint(asdict(before)):
            document["inputs"][TRUTH] = fingerprint(asdict(after))
            species.save_result(name, json.dumps(document).encode())


def _take_in_truths(copy: Project, project_folder: Path) -> dict[str, Path]:
    """Point the copy at truth files within itself. Returns them, by their names inside an archive."""
    suffixes = [suffix for name in MEDIA for suffix in medium_named(name).truth_suffixes]
    folders: dict[Path, str] = {}
    for species in Species.all_of(copy):
        if (files := species.settings.truth.files) and (path := files.resolve(project_folder)).exists():
            _move_truth(species, Location(folders.setdefault(path, f"truth-{len(folders)}")))
    return {
        f"{folder}/{name}": file
        for path, folder in folders.items()
        for name, file in truth_files(path, suffixes).items()
    }


def write_archive(project: Project, stream: IO[bytes], files: dict[str, Path]) -> None:
    """Without ``files``, the archive holds the work alone, and asks for the folder where it is opened."""
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        copy = Project(Path(folder))
        with project.transaction() as db, closing(sqlite3.connect(copy.path)) as snapshot:
            db.backup(snapshot)
        if files:
            _take_in_data(copy, files)
        truths = _take_in_truths(copy, project.folder)
        archive.write(copy.path, database.FILE_NAME, zipfile.ZIP_DEFLATED)
        arrays = {f"{ARRAYS}/{name}": project.folder / ARRAYS / name for name in array_files(copy)}
        examples = {f"{EXAMPLES_FOLDER}/{path.name}": path for path in (project.folder / EXAMPLES_FOLDER).glob("*")}
        own = {name: path for name, path in (arrays | examples).items() if path.exists()}
        for name, path in (files | truths | own).items():
            archive.write(path, name)


def unpack_archive(stream: IO[bytes], title: str, scratch: Path) -> Project:
    unpacked = Project(scratch / "the archive")
    if database.FILE_NAME not in unpack_zip(stream, title, unpacked.folder):
        raise InputError(f"{title} is not a gmil project. For a ZIP of recordings or photos, start a project first.")
    unpacked.up_to_date(thoroughly=True)
    shutil.rmtree(unpacked.folder / "cache", ignore_errors=True)  # features are made here, not taken on trust
    return unpacked


def open_archive(stream: IO[bytes], title: str) -> Project:
    """Add it as a new project. Nothing is added unless it is whole."""
    shelf().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".opening-", dir=shelf()) as scratch:
        unpacked = unpack_archive(stream, title, Path(scratch))
        return Project(unpacked.folder.rename(new_folder(unpacked.name)))
