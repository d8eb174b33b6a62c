"""More folders and ZIPs in one project, such as next year's."""

from __future__ import annotations

import filecmp
import secrets
import shutil
from pathlib import Path
from typing import IO

from gmil_core.errors import InputError
from gmil_core.media.opening import is_zip, read_source
from gmil_core.media.sources.source import Source, require_files, split_season
from gmil_core.media.sources.zips import unpack_zip
from gmil_core.project.files.changes import SEASONS, check_apart, forget_seasons, free_name, is_upload
from gmil_core.project.files.inventory import scan_files, source_on_disk
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import Project
from gmil_core.project.store.settings import Location


def _name_first_folder(project: Project, name: str) -> None:
    settings = project.settings

    def led(file: str) -> str:
        return file if split_season(file, settings.seasons)[0] else f"{name}/{file}"

    new_names = {led(old): led(new) for old, new in settings.new_names.items()}
    project.change(data_name=name, new_names=new_names, left_out=tuple(map(led, settings.left_out)))


def _add(project: Project, title: str, location: Location, added: Source) -> None:
    refuse_while_busy(project.key)
    present = source_on_disk(project)
    if present.precomputed() or added.precomputed():
        raise InputError("A feature table cannot stand beside other data. Put all its rows in one table.")
    if not added.holds(present.medium):
        raise InputError(f"{title} holds no {present.medium.noun}s, as this project does. Start a project for it.")
    if _is_there_already(added, present):
        raise InputError(f"The files of {title} are in this project already.")
    scan_files(project)  # while the names in earlier sheets can mean only the earlier files
    settings = project.settings
    tops = {name.partition("/")[0] for name in (*present.names, *settings.new_names.values())}
    season = free_name(title, tops | set(settings.locations))
    # Or a sheet for the new files would be taken to name the old ones.
    if not settings.data_name and not present.paths.keys().isdisjoint(added.paths):
        _name_first_folder(project, free_name(present.title, tops | {season, *settings.locations}))
    project.change(seasons=settings.seasons | {season: location})
    scan_files(project)


def _is_there_already(added: Source, present: Source) -> bool:
    by_name: dict[str, list[Path]] = {}
    for path in present.paths.values():
        by_name.setdefault(path.name, []).append(path)
    return all(
        any(filecmp.cmp(path, other, shallow=False) for other in by_name.get(path.name, ()))
        for path in added.paths.values()
    )


def add_zip(project: Project, name: str, stream: IO[bytes]) -> None:
    location = Location(f"{SEASONS}/{secrets.token_hex(4)}")
    folder = location.resolve(project.folder)
    try:
        unpack_zip(stream, name, folder)
        folder.mkdir(parents=True, exist_ok=True)
        source = require_files(Source.of_folder(name, folder))
        # A ZIP of a folder has that folder's name twice.
        if len(inner := source.folders[1:2]) and all(path.is_relative_to(inner[0]) for path in source.paths.values()):
            _add(project, inner[0].name, Location(f"{location.path}/{inner[0].name}"), read_source(inner[0]))
        else:
            _add(project, Path(name).stem, location, source)
    except (InputError, OSError):
        shutil.rmtree(folder, ignore_errors=True)
        raise


def add_season(project: Project, path: Path) -> None:
    """A folder is read in place, and a ZIP is unpacked into the project."""
    if is_zip(path):
        with path.open("rb") as stream:
            add_zip(project, path.name, stream)
    else:
        source = require_files(read_source(path))
        check_apart(project, path)
        _add(project, source.title, Location(str(path.resolve()), in_place=True), source)


def remove_season(project: Project, season: str) -> None:
    """A blank is the first folder. What was said of the files is kept, and files read in place are not touched."""
    refuse_while_busy(project.key)
    settings = project.settings
    season = season or settings.data_name
    if season not in settings.locations or not settings.seasons:
        raise InputError("That folder is the project's only one, or has been removed. Reload the page.")
    forget_seasons(project, [season])
    if is_upload(project, folder := settings.locations[season].resolve(project.folder)):
        shutil.rmtree(folder, ignore_errors=True)
