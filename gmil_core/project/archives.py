"""A project as one ZIP that opens on another computer."""

from __future__ import annotations

import json
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path
from typing import IO

from gmil_core.errors import InputError
from gmil_core.media.folders import unpack_zip
from gmil_core.project import database
from gmil_core.project.project import UPLOADS, Project, new_folder, shelf
from gmil_core.workflows.source import Source


def data_files(project: Project, source: Source) -> dict[str, Path]:
    """The data, by its name inside an archive."""
    if source.table and project.data_path:
        return {f"tables/{source.title}": project.data_path}
    return {f"{UPLOADS}/{name}": path for name, path in source.paths.items()}


def write_archive(project: Project, stream: IO[bytes], files: dict[str, Path]) -> None:
    """Without ``files``, the archive holds the work alone, and asks for the folder where it is opened."""
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        copy = Path(folder, database.FILE_NAME)
        with database.transaction(project.path) as db, closing(sqlite3.connect(copy)) as snapshot, snapshot:
            db.backup(snapshot)
            if files:
                first = next(iter(files))
                data = {"path": UPLOADS if first.startswith(UPLOADS) else first, "in_place": False}
                snapshot.execute("REPLACE INTO settings VALUES ('data', ?)", [json.dumps(data)])
        archive.write(copy, database.FILE_NAME, zipfile.ZIP_DEFLATED)
        truth = [path for path in project.folder.glob("truth*/**/*") if path.is_file()] + list(
            project.folder.glob("truth.csv")
        )
        for name, path in (files | {path.relative_to(project.folder).as_posix(): path for path in truth}).items():
            archive.write(path, name)


def open_archive(stream: IO[bytes], title: str) -> Project:
    """Add it as a new project. Nothing is added unless it is whole."""
    shelf().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".opening-", dir=shelf()) as scratch:
        unpacked = Project(Path(scratch, "the archive"))
        if database.FILE_NAME not in unpack_zip(stream, title, unpacked.folder):
            raise InputError(
                f"{title} is not a gmil project. For a ZIP of recordings or photos, start a project first."
            )
        database.check(unpacked.path, thoroughly=True)
        shutil.rmtree(unpacked.folder / "cache", ignore_errors=True)  # features are made here, not taken on trust
        return Project(unpacked.folder.rename(new_folder(unpacked.name)))
