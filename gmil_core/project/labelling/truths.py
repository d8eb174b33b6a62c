"""A species' true segment labels, for Compare."""

from __future__ import annotations

import secrets
import shutil
from dataclasses import replace
from pathlib import Path

from gmil_core.errors import InputError
from gmil_core.media.sources.source import Source
from gmil_core.media.truth import Truth, read_truth
from gmil_core.project.files.uploads import Uploads, keep_uploads
from gmil_core.project.species import Species
from gmil_core.project.store.settings import Location


def truth_path(species: Species) -> Path | None:
    files = species.settings.truth.files
    return files.resolve(species.project.folder) if files else None


def load_truth(species: Species, source: Source) -> Truth | None:
    choice = species.settings.truth
    if choice.kind != ("files" if source.medium.truth_suffixes else "column"):
        return None
    if choice.kind == "files":
        return read_truth(source, truth_path(species), None)
    return read_truth(source, None, choice.column)


def _use(species: Species, files: Location, source: Source) -> None:
    read_truth(source, files.resolve(species.project.folder), None)  # a refused one replaces nothing
    species.change(truth=replace(species.settings.truth, kind="files", files=files))


def name_truth(species: Species, path: Path, source: Source) -> None:
    _use(species, Location(str(path.resolve()), in_place=True), source)


def upload_truth(species: Species, uploads: Uploads, source: Source) -> None:
    """Annotation tables or masks, loose or zipped. They replace this species' earlier ones."""
    folder = species.project.folder / f"truth-{secrets.token_hex(4)}"
    try:
        keep_uploads(uploads, folder)
        _use(species, Location(folder.name), source)
    except InputError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
