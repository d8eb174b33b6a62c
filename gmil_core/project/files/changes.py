"""Changing which files a project has. What was said of a file outlasts all of this."""

from __future__ import annotations

import secrets
import shutil
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from gmil_core.disk import inside, move_durably, write_file
from gmil_core.errors import InputError, name_some
from gmil_core.media.opening import is_zip, read_source
from gmil_core.media.sources.folders import is_clutter, medium_of
from gmil_core.media.sources.source import Source, require_files, split_season
from gmil_core.project.files.inventory import (
    BYTES_FOR_A_CLICK,
    files_seen,
    look,
    remember,
    scan_files,
    shown_names,
    source_on_disk,
)
from gmil_core.project.files.uploads import Uploads, keep_uploads
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import Project
from gmil_core.project.store.settings import Location

UPLOADS = "files"
TABLES = "tables"
SEASONS = "seasons"


def free_name(wanted: str, taken: set[str]) -> str:
    wanted = wanted.strip(". ") or "season"
    folded = {name.casefold() for name in taken}
    candidates = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
    return next(name for name in candidates if name.casefold() not in folded)


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _use(project: Project, data: Location, source: Source) -> None:
    """New names and deletions stay with their files, also when a folder above or below is named.

    Later seasons stay too, unless they are now among these files or this is a table.
    """
    settings = project.settings
    before = {name: location.resolve(project.folder) for name, location in settings.locations.items()}
    here = data.resolve(project.folder)
    seasons = {
        name: each for name, each in settings.seasons.items() if source.paths and not overlap(before[name], here)
    }
    data_name = settings.data_name if seasons else ""
    if not data_name and any(split_season(name, seasons)[0] for name in source.names):
        data_name = free_name(source.title, set(seasons))
    source = Source.of_seasons({data_name: source}) if data_name else source
    names = (
        {path.resolve(): name for name, path in source.paths.items()} if settings.new_names or settings.left_out else {}
    )

    def moved(name: str) -> str:
        season, own = split_season(name, before)
        return names.get((before[season] / own).resolve(), name) if season in before else name

    # Edits to files elsewhere do not pass to uploads of the same names.
    present = set() if data == Location(UPLOADS) != settings.data else set(source.names)

    def stays(name: str) -> bool:
        return name in present or bool(split_season(name, seasons)[0])

    project.change(
        data=data,
        data_name=data_name,
        seasons=seasons,
        new_names={moved(name): new for name, new in settings.new_names.items() if stays(moved(name))},
        left_out=tuple(filter(stays, map(moved, settings.left_out))),
    )
    scan_files(project)


def read_in_place(project: Project, path: Path) -> None:
    if is_zip(path):
        with path.open("rb") as stream:
            add_uploads(project, [(path.name, stream)])
    else:
        _use(project, Location(str(path.resolve()), in_place=True), require_files(read_source(path)))


def relocate(project: Project, path: Path, season: str = "") -> None:
    """Point to the same files in a new place."""
    seasons = project.settings.seasons
    known = [seen.name for seen in files_seen(project) if split_season(seen.name, seasons)[0] == season]
    if season or not is_zip(path):
        here = require_files(read_source(path)).paths
        if known and here and {PurePosixPath(name).name for name in known}.isdisjoint(p.name for p in here.values()):
            raise InputError(
                f"{path} holds none of this project's files. Name the folder that has {name_some(known, 2)}."
            )
    if season:
        check_apart(project, path, season)
        project.change(seasons=seasons | {season: Location(str(path.resolve()), in_place=True)})
    else:
        read_in_place(project, path)


def check_apart(project: Project, path: Path, but: str | None = None) -> None:
    """No file may be in a project twice."""
    for name, location in project.settings.locations.items():
        if name != but and overlap(path.resolve(), other := location.resolve(project.folder)):
            raise InputError(
                f"This project already reads {other}, which has files in common with {path}. Name another folder."
            )


def add_uploads(project: Project, uploads: Uploads) -> None:
    keep_uploads(uploads, kept := project.folder / UPLOADS)
    source = read_source(kept) if kept.exists() else Source("")
    if not source.names:
        raise InputError(
            f"There are no recordings or photos in {name_some(name for name, _ in uploads)}. A label sheet goes in "
            f"step 2, and a table of features under 'Feature table'. {source.why_empty()}".strip()
        )
    _use(project, Location(UPLOADS), source)


def add_table(project: Project, name: str, content: bytes) -> None:
    folder = project.folder / TABLES / secrets.token_hex(4)
    try:
        write_file(path := inside(folder, name), content)
        source = read_source(path)
    except InputError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _use(project, Location(path.relative_to(project.folder).as_posix()), source)


def is_upload(project: Project, path: Path | None) -> bool:
    return bool(path and any(path.is_relative_to(project.folder / folder) for folder in (UPLOADS, SEASONS)))


def _own_names(project: Project, source: Source, names: Collection[str]) -> list[str]:
    own = {shown: name for name, shown in shown_names(project, source).items()}
    if gone := [name for name in names if name not in own]:
        raise InputError(f"{name_some(gone)} is no longer among the files. Reload the page.")
    return [own[name] for name in names]


def _checked_file_name(new: str, old: str, taken: Collection[str]) -> str:
    new = inside(Path(), unicodedata.normalize("NFC", new.strip()) or ".").as_posix()
    if is_clutter(new):
        raise InputError(f"'{new}' would be a hidden file. Choose a name that does not start with a dot.")
    if medium_of(new) != medium_of(old):
        new += PurePosixPath(old).suffix
    folded = new.casefold()
    others = [name.casefold() for name in taken if name != old]
    if any(f"{name}/".startswith(f"{folded}/") or folded.startswith(f"{name}/") for name in others):
        raise InputError(f"This project already has '{new}'. Choose another name.")
    return new


def rename_file(project: Project, name: str, new: str) -> None:
    """An upload is renamed on disk; a file that is read in place, only within the project."""
    refuse_while_busy(project.key)
    source = source_on_disk(project)
    (own,) = _own_names(project, source, [name])
    others = [shown for other, shown in shown_names(project, source).items() if other != own]
    new = _checked_file_name(new, name, [*others, *(other for other in source.names if other != own)])
    remember(look(project, [name], BYTES_FOR_A_CLICK))  # so that a metadata sheet's row can follow it
    scan_files(project)
    names = {other: shown for other, shown in project.settings.new_names.items() if other != own}
    if project.settings.locations == {"": Location(UPLOADS)}:
        move_durably(source.paths[own], inside(project.folder / UPLOADS, new))
    elif new != own:
        names[own] = new
    project.change(new_names=names)
    scan_files(project)


def delete_files(project: Project, names: Collection[str]) -> None:
    """Uploads are removed from disk; files that are read in place are only left out."""
    refuse_while_busy(project.key)
    source = source_on_disk(project)
    own = _own_names(project, source, names)
    nothing_left = len(set(own)) == len(shown_names(project, source))
    scan_files(project)
    uploads = {name for name in own if is_upload(project, source.paths.get(name))}
    for name in uploads:
        source.paths[name].unlink()
        with suppress(OSError):
            source.paths[name].parent.rmdir()
    settings = project.settings
    project.change(left_out=(*settings.left_out, *(name for name in own if name not in uploads)))
    if nothing_left:
        project.change(data=None, data_name="", seasons={}, new_names={}, left_out=())
    elif settings.seasons:
        filled = {split_season(name, settings.locations)[0] for name in source.names if name not in uploads}
        forget_seasons(project, settings.locations.keys() - filled)


def forget_seasons(project: Project, gone: Collection[str]) -> None:
    """The first that is left takes the place of the first folder, and its files keep their names."""
    settings = project.settings
    (data_name, data), *seasons = [each for each in settings.locations.items() if each[0] not in gone]

    def stays(name: str) -> bool:
        return split_season(name, settings.locations)[0] not in gone

    project.change(
        data=data,
        data_name=data_name,
        seasons=dict(seasons),
        new_names={name: new for name, new in settings.new_names.items() if stays(name)},
        left_out=tuple(filter(stays, settings.left_out)),
    )


def put_back_files(project: Project) -> None:
    project.change(left_out=())
    scan_files(project)
