"""Which files a project has now, and what their content is.

Reading a season of recordings takes hours, so only training reads every file. Until a file has been read, one with
the name and size of a file seen earlier is taken for that file, and any other is known by its name alone.
"""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from gmil_core.by_identity import ByIdentity
from gmil_core.disk import content_digest, file_stamp
from gmil_core.errors import InputError
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.ledger import Ledger
from gmil_core.media.opening import read_source
from gmil_core.media.sources.source import Source
from gmil_core.progress import Progress, silent
from gmil_core.project.files.triggered import move_earlier_checks
from gmil_core.project.project import Project
from gmil_core.project.store.fingerprints import fingerprint

BYTES_FOR_A_PAGE = 64 * 10**6
BYTES_FOR_A_CLICK = 2 * 10**9
# Of a larger project, a page asks only whether its folders have changed, unless the last full look is this old.
FILES_FOR_A_PAGE = 500
LOOK_LASTS_S = 60

_digests_by_stamp: dict[str, str] = {}  # what pages have read, as they may not write


class FilesMovedError(InputError):
    """The project's data is not where it was. ``season`` is blank for its first folder."""

    season: str = ""


class Seen(NamedTuple):
    name: str
    size: int
    stamp: str
    digest: str


@lru_cache(maxsize=2)
def _single_file(path: Path, stamp: str) -> Source:
    return read_source(path)


def _source_at(path: Path, season: str) -> Source:
    if path.exists():
        source = read_source(path) if path.is_dir() else _single_file(path, file_stamp(path))
        if source.names:
            return source
    error = FilesMovedError(f"The files are no longer at {path}. Name the folder where they are now.")
    error.season = season
    raise error


def source_on_disk(project: Project) -> Source:
    """Under the files' own names, with those that were left out."""
    settings = project.settings
    if not settings.data:
        raise InputError("This project has no files yet. Add some on the Data page.")
    sources = {
        name: _source_at(location.resolve(project.folder), name if name in settings.seasons else "")
        for name, location in settings.locations.items()
    }
    return Source.of_seasons(sources) if any(sources) else sources[""]


def shown_names(project: Project, source: Source) -> dict[str, str]:
    """From each name on disk to the project's. A new name gives way if a file arrives that has it."""
    settings = project.settings
    kept = set(source.names) - set(settings.left_out)
    unchanged = kept - settings.new_names.keys()
    wanted = {name: settings.new_names.get(name, name) for name in source.names if name in kept}
    return {name: name if new in unchanged else new for name, new in wanted.items()}


def current_source(project: Project) -> Source:
    source = source_on_disk(project)
    settings = project.settings
    return source.renamed(shown_names(project, source)) if settings.new_names or settings.left_out else source


def files_seen(project: Project) -> list[Seen]:
    """Oldest first."""
    return [Seen(*row) for row in project.query("SELECT name, size, stamp, digest FROM files_seen ORDER BY rowid")]


@lru_cache(maxsize=4)
def _one_copy(contents: tuple[tuple[str, str], ...]) -> ByIdentity[Mapping[str, str]]:
    return ByIdentity(dict(contents))


@lru_cache(maxsize=32)
def _shared(contents: ByIdentity[Mapping[str, str]]) -> ByIdentity[Mapping[str, str]]:
    return _one_copy(tuple(contents.thing.items()))


@lru_cache(maxsize=8)
def _index(ledger: Ledger, contents: ByIdentity[Mapping[str, str]]) -> FileIndex:
    return ledger.index(contents.thing)


def file_index(ledger: Ledger, contents: ByIdentity[Mapping[str, str]]) -> FileIndex:
    """Runs and inventories of the same files share one, so that what follows from it is worked out once a check."""
    return _index(ledger, _shared(contents))


@dataclass(frozen=True, eq=False)
class Inventory:
    """``read`` are the files whose digest is certain, and ``digests`` has what is presumed of the others too."""

    project: Project
    source: Source
    read: Mapping[str, Seen]
    digests: Mapping[str, str]

    @cached_property
    def contents(self) -> Mapping[str, str]:
        return self.source.contents(self.digests)

    @property
    def index(self) -> FileIndex:
        return file_index(self.project.ledger, ByIdentity(self.contents))

    @property
    def certain_index(self) -> FileIndex:
        certain = {name: digest if name in self.read else "" for name, digest in self.digests.items()}
        return self.project.ledger.index(self.source.contents(certain))

    @cached_property
    def fingerprint(self) -> str:
        settings = self.project.settings
        edits = [settings.new_names, settings.left_out]
        return fingerprint([self.digests, edits] if any(edits) else self.digests)


def _look_anew(project: Project, wanted: Collection[str], budget: float, progress: Progress) -> Inventory:
    source = current_source(project)
    earlier = files_seen(project)
    known = {seen.stamp: seen.digest for seen in earlier} | _digests_by_stamp
    found = {}
    for name, path in source.on_disk.items():
        with suppress(OSError):
            stamp = file_stamp(path)
            found[name] = Seen(name, path.stat().st_size, stamp, known.get(stamp, ""))
    present = {seen.digest for seen in found.values()}
    missing = [seen for seen in earlier if seen.digest not in present]
    names = {*wanted, *(seen.name for seen in missing)}
    sizes = {seen.size for seen in missing}
    unread = [seen for seen in found.values() if not seen.digest and (seen.name in names or seen.size in sizes)]
    for done, seen in enumerate(sorted(unread, key=lambda seen: (seen.name not in wanted, seen.name not in names))):
        if budget <= 0:
            break
        progress("Looking at the files", done / len(unread))
        budget -= seen.size
        with suppress(OSError):
            _digests_by_stamp[seen.stamp] = content_digest(source.on_disk[seen.name])
            found[seen.name] = seen._replace(digest=_digests_by_stamp[seen.stamp])
    presumed = {(seen.name, seen.size): seen.digest for seen in earlier}
    digests = {name: seen.digest or presumed.get((name, seen.size), "") for name, seen in found.items()}
    read = {name: seen for name, seen in found.items() if seen.digest}
    return Inventory(project, source, read, dict.fromkeys(source.on_disk, "") | digests)


class _Look(NamedTuple):
    inventory: Inventory
    choices: object
    folders: object
    when: float


@lru_cache(maxsize=4)
def _last_look(project: Project) -> list[_Look]:
    return []


def _choices(project: Project) -> object:
    settings = project.settings
    return settings.locations, settings.new_names, settings.left_out, project.query("SELECT max(rowid) FROM files_seen")


def _folder_times(source: Source) -> list[int] | None:
    with suppress(OSError):
        return [folder.stat().st_mtime_ns for folder in source.folders]
    return None


def look(
    project: Project, wanted: Collection[str] = (), budget: float | None = None, progress: Progress = silent
) -> Inventory:
    """Reads the ``wanted`` files, then any that may be a known one moved or replaced, until the budget is spent.

    While nothing changes it is the same object, so that all that was worked out from it is kept.
    """
    choices = _choices(project)
    kept = _last_look(project)
    last = next((each for each in kept if each.choices == choices), None)
    if last and budget is None and len(last.inventory.source.paths) > FILES_FOR_A_PAGE:
        recent = time.monotonic() - last.when < LOOK_LASTS_S
        if recent and last.folders == _folder_times(last.inventory.source):
            return last.inventory
    inventory = _look_anew(project, wanted, BYTES_FOR_A_PAGE if budget is None else budget, progress)
    if last and (last.inventory.read, last.inventory.digests) == (inventory.read, inventory.digests):
        same = last.inventory.source == inventory.source if inventory.source.paths else all(inventory.digests.values())
        inventory = last.inventory if same else inventory
    kept[:] = [_Look(inventory, choices, _folder_times(inventory.source), time.monotonic())]
    return inventory


def remember(inventory: Inventory) -> None:
    project = inventory.project
    latest = {seen.name: seen for seen in files_seen(project)}
    with project.transaction() as db:
        fresh = [seen for seen in inventory.read.values() if latest.get(seen.name) != seen]
        db.executemany("REPLACE INTO files_seen VALUES (?, ?, ?, ?)", fresh)


def scan_files(project: Project, progress: Progress | None = None) -> Inventory:
    """Tie statements to the content of the files that they name. A job, which has ``progress``, reads every file."""
    inventory = look(project, (), BYTES_FOR_A_PAGE)
    if progress:
        inventory = look(project, inventory.source.on_disk, math.inf, progress)
    elif named := {file.name for each in project.ledger.unidentified(inventory.index) for file in each.files.values()}:
        inventory = look(project, named, BYTES_FOR_A_CLICK)
    remember(inventory)
    certain = inventory.certain_index
    identified = [
        replace(each, files={typed: file for typed, file in each.files.items() if certain.contents[file.name]})
        for each in project.ledger.unidentified(inventory.index)
    ]
    project.record(each for each in identified if each.files)
    move_earlier_checks(project, inventory.index, inventory.source.paths)
    return inventory
