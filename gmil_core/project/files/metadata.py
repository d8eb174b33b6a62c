"""A project's metadata sheets, and the sites and times of its files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gmil_core.errors import InputError
from gmil_core.labels.labelling import derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import FileRef, MetadataSheet, SheetReading, SpeciesStatement
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.project.files.inventory import current_source, files_seen, look
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store import statements

ANY_SPECIES = 0


def metadata_sheets(project: Project) -> list[MetadataSheet]:
    """Oldest first."""
    return [each for each in project.ledger.statements if isinstance(each, MetadataSheet)]


def give_metadata(project: Project, title: str, content: bytes, who: str) -> None:
    """It goes before the earlier sheets, and replaces one of its name that tells of nothing else.

    One that cannot be read is refused, and nothing changes.
    """
    source = current_source(project)
    metadata = Metadata()
    metadata.add(content, title, source.names)
    SitesAndTimes(source, metadata=metadata).check_times()
    facts = metadata.facts.keys()
    earlier = _metadata(project, source, look(project).index.contents).parts
    again = [
        each.id
        for each in metadata_sheets(project)
        if each.content == content or (each.title == title and set() < earlier[each.id].facts.keys() <= facts)
    ]
    with project.transaction() as db:
        statements.delete(db, again)
        statements.insert(db, MetadataSheet(title=title, content=content, meant=metadata.meant, who=who))


def remove_metadata(project: Project, sheet: int) -> None:
    with project.transaction() as db:
        statements.delete(db, [sheet])


@dataclass(frozen=True)
class _CacheKey:
    """All that sites and times come from. Two are equal if their ``marks`` and ``targets`` are."""

    project: Project
    targets: tuple[str, ...]
    marks: tuple[object, ...]
    source: Source = field(compare=False)
    contents: Mapping[str, str] = field(compare=False)
    readings: Sequence[SheetReading] = field(compare=False)


def _present_names(project: Project, source: Source, contents: Mapping[str, str]) -> dict[str, str]:
    """For each name that a file has had in the project, what the file is called among these."""
    index = project.ledger.index(contents)
    lead = f"{project.settings.data_name}/"  # the first folder's files get it when a season brings the same names
    unled = {name.removeprefix(lead): name for name in source.names}
    earlier = {seen.name: index.find(FileRef(seen.name, seen.digest)) for seen in files_seen(project)}
    return unled | {name: now for name, now in earlier.items() if now} | {name: name for name in source.names}


def _metadata(project: Project, source: Source, contents: Mapping[str, str]) -> Metadata:
    sheets = metadata_sheets(project)
    present = _present_names(project, source, contents) if sheets else {}
    has_seasons = bool(project.settings.seasons or project.settings.data_name)
    metadata = Metadata()
    for sheet in sheets:
        # The row of a file that has gone must not pass to another season's file of that name.
        known = {typed: present.get(name, "") for typed, name in sheet.meant.items() if name in present or has_seasons}
        own = Metadata()
        try:
            own.add(sheet.content, sheet.title, source.names, known)
        except InputError as error:  # the files have changed since it was given
            own = Metadata(problem=str(error))
        metadata.take_in(sheet.id, own)
    return metadata


@lru_cache(maxsize=4)
def _visits(grounds: _CacheKey) -> SitesAndTimes:
    ledger = grounds.project.ledger
    shared = Ledger(tuple(each for each in ledger.statements if not isinstance(each, SpeciesStatement)))
    said = derive(shared.adding(*grounds.readings), ANY_SPECIES, ledger.index(grounds.contents))
    metadata = _metadata(grounds.project, grounds.source, grounds.contents)
    return SitesAndTimes(grounds.source, said, metadata=metadata, targets=grounds.targets)


def sites_and_times_of(species: Species, source: Source, contents: Mapping[str, str]) -> SitesAndTimes:
    """For these files, by name and digest. Every species' sheets count, its own as it reads them.

    The answer is kept, with all that it has worked out, until a sheet or a file changes. Species share it.
    """
    project = species.project
    ledger = project.ledger
    every = Species.all_of(project)
    readings = [reading for each in (*every, species) for reading in ledger.readings(each.id)]
    targets = {*(each.name for each in every), *(reading.target for reading in readings if reading.target)}
    chosen = {
        reading.sheet: replace(reading, species=ANY_SPECIES, target=None, kind=None, unlisted=None, unmarked=None)
        for reading in readings
    }
    marks = (
        tuple(each.id for each in ledger.statements if not isinstance(each, SpeciesStatement)),
        frozenset((each.sheet, each.group, each.by_content, *each.columns.items()) for each in chosen.values()),
        tuple(contents.items()),
        (*source.names, *map(str, source.paths.values()), *source.sites(None).values()),
    )
    return _visits(_CacheKey(project, tuple(sorted(targets)), marks, source, contents, list(chosen.values())))
