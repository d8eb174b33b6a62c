"""Changing which files a project has. What was said of a file outlasts all of this."""

from __future__ import annotations

import secrets
import shutil
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gmil_core.disk import inside, move_durably, write_file
from gmil_core.errors import InputError, name_some
from gmil_core.media.folders import is_clutter, medium_of
from gmil_core.media.opening import is_zip, read_source
from gmil_core.media.source import Source, require_files
from gmil_core.project.inventory import (
    BYTES_FOR_A_CLICK,
    files_seen,
    look,
    remember,
    shown_names,
    source_on_disk,
    take_stock,
)
from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import Project
from gmil_core.project.settings import Location
from gmil_core.project.uploads import Uploads, keep_uploads

UPLOADS = "files"
TABLES = "tables"


def _use(project: Project, data: Location, source: Source) -> None:
    """New names and deletions stay with their files, also when a folder above or below is named."""
    settings = project.settings
    before = project.data_path
    names = (
        {path.resolve(): name for name, path in source.paths.items()} if settings.new_names or settings.left_out else {}
    )

    def moved(name: str) -> str:
        return names.get((before / name).resolve(), name) if before else name

    # Edits to files elsewhere do not pass to uploads of the same names.
    present = set() if data == Location(UPLOADS) != settings.data else set(source.names)
    project.change(
        data=data,
        new_names={moved(name): new for name, new in settings.new_names.items() if moved(name) in present},
        left_out=tuple(name for name in map(moved, settings.left_out) if name in present),
    )
    take_stock(project)


def read_in_place(project: Project, path: Path) -> None:
    if is_zip(path):
        with path.open("rb") as stream:
            add_uploads(project, [(path.name, stream)])
    else:
        _use(project, Location(str(path.resolve()), in_place=True), require_files(read_source(path)))


def relocate(project: Project, path: Path) -> None:
    """Point to the same files in a new place."""
    known = [seen.name for seen in files_seen(project)]
    if not is_zip(path):
        here = require_files(read_source(path)).paths
        if known and here and {PurePosixPath(name).name for name in known}.isdisjoint(p.name for p in here.values()):
            raise InputError(
                f"{path} holds none of this project's files. Name the folder that has {name_some(known, 2)}."
            )
    read_in_place(project, path)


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


def _owns_files(project: Project) -> bool:
    return project.settings.data == Location(UPLOADS)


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
    take_stock(project)
    names = {other: shown for other, shown in project.settings.new_names.items() if other != own}
    if _owns_files(project):
        move_durably(source.paths[own], inside(project.folder / UPLOADS, new))
    elif new != own:
        names[own] = new
    project.change(new_names=names)
    take_stock(project)


def delete_files(project: Project, names: Collection[str]) -> None:
    """Uploads are removed from disk; files that are read in place are only left out."""
    refuse_while_busy(project.key)
    source = source_on_disk(project)
    own = _own_names(project, source, names)
    nothing_left = len(set(own)) == len(shown_names(project, source))
    take_stock(project)
    if _owns_files(project):
        for name in own:
            source.paths[name].unlink()
            with suppress(OSError):
                source.paths[name].parent.rmdir()
    else:
        project.change(left_out=(*project.settings.left_out, *own))
    if nothing_left:
        project.change(data=None, new_names={}, left_out=())


def put_back_files(project: Project) -> None:
    project.change(left_out=())
    take_stock(project)
