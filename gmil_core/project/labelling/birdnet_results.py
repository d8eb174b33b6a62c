"""BirdNET's results in a project. They serve every species, and lie beside the ledger, as they are nobody's word."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np

from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.labels.checks.birdnet_results import BirdnetResults, GivenTable, read_results
from gmil_core.labels.statements import FileRef
from gmil_core.pipeline.checking.birdnet_candidates import (
    Candidates,
    Detections,
    check_audible,
    files_meant,
    none_matches,
    searched_by,
)
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.project import Project
from gmil_core.project.species import SPECIES_REMEMBERED, Species
from gmil_core.project.store import database

CANDIDATES = "candidates/"  # and a digest, so that what is given twice is kept once


@dataclass(frozen=True, eq=False)
class KeptResults:
    """``meant`` has the file that each name in them meant at first. Those of format 2 have no ``searched`` files.

    ``filtered`` counts the files in which gmil's own run allowed only the species expected there.
    """

    id: int
    results: BirdnetResults
    meant: dict[str, FileRef]
    searched: list[FileRef] | None
    filtered: int | None


def keep_results(
    inventory: Inventory, results: BirdnetResults, searched: Sequence[str] | None = None, filtered: int | None = None
) -> None:
    """gmil's own run, which says how many files it ``filtered``, replaces its earlier one."""
    index = inventory.index
    meant, doubts = files_meant(results, index, {})
    if not meant:
        raise none_matches(results, doubts, inventory.source)
    searched = searched or searched_by([file.name for file in meant.values()], index.contents)
    document = {
        "title": results.title,
        "notes": results.notes,
        "meant": {typed: astuple(file) for typed, file in meant.items()},
        "searched": [astuple(index.ref(name)) for name in searched],
        "filtered": filtered,
    }
    name = CANDIDATES + (hashlib.sha256(results.parquet).hexdigest() if filtered is None else "own")
    content = pack(document, {"table": np.frombuffer(results.parquet, np.uint8)})
    with inventory.project.transaction() as db:
        db.execute("DELETE FROM results WHERE species IS NULL AND name = ?", (name,))
        db.execute("INSERT INTO results (name, content) VALUES (?, ?)", (name, content))


def add_results(project: Project, given: Sequence[GivenTable], progress: Progress = silent) -> None:
    inventory = look(project)
    check_audible(inventory.source)
    keep_results(inventory, read_results(given, inventory.source.names, progress))


def remove_results(project: Project, number: int) -> None:
    """The verdicts on them stay."""
    project.query("DELETE FROM results WHERE species IS NULL AND id = ?", number)


def result_ids(project: Project) -> tuple[int, ...]:
    found = project.query("SELECT id FROM results WHERE species IS NULL AND name LIKE ? ORDER BY id", f"{CANDIDATES}%")
    return tuple(number for (number,) in found)


@lru_cache(maxsize=2)
def _load(project: Project, ids: tuple[int, ...]) -> tuple[KeptResults, ...]:
    kept = []
    for number in ids:
        for (content,) in project.query("SELECT content FROM results WHERE id = ?", number):
            try:
                document, arrays = unpack(content)
                results = BirdnetResults(document["title"], arrays["table"].tobytes(), document["notes"])
                meant = {typed: FileRef(*file) for typed, file in document["meant"].items()}
                searched = document.get("searched") and [FileRef(*file) for file in document["searched"]]
            except DAMAGE as error:
                raise database.damaged(project.path, error) from error
            kept.append(KeptResults(number, results, meant, searched, document.get("filtered")))
    return tuple(kept)


def kept_results(project: Project) -> tuple[KeptResults, ...]:
    return _load(project, result_ids(project))


@lru_cache(maxsize=2)
def detections_in(kept: tuple[KeptResults, ...], inventory: Inventory) -> Detections:
    """Also in files that came after the results."""
    return Detections.of(((each.results, each.meant) for each in kept), inventory.index)


@lru_cache(maxsize=2)
def searched_files(kept: tuple[KeptResults, ...], inventory: Inventory) -> set[str]:
    """Those that BirdNET listened to, and any that its results name."""
    named = detections_in(kept, inventory).named_files
    if any(each.searched is None for each in kept):
        return set(searched_by(named, inventory.contents))
    return named | {name for each in kept for file in each.searched or () if (name := inventory.index.find(file))}


def heard_as(species: Species, detections: Detections) -> tuple[str, ...]:
    """BirdNET's common names for it: the one that was chosen, or else those that its own name fits."""
    settings = species.settings
    if settings.birdnet_name:
        return detections.called(settings.birdnet_name)
    return detections.called(species.name) or detections.called(settings.subject or "")


@lru_cache(maxsize=SPECIES_REMEMBERED)
def candidates_for(names: tuple[str, ...], detections: Detections, inventory: Inventory) -> Candidates:
    return detections.candidates(names, inventory.source)
