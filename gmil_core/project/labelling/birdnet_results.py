"""BirdNET's results in a project. They serve every species, and lie beside the ledger, as they are nobody's word."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.labels.checks.birdnet_results import BirdnetResults, read_results
from gmil_core.labels.given_files import Given
from gmil_core.labels.statements import FileRef
from gmil_core.pipeline.checking.birdnet_candidates import (
    Candidates,
    Detections,
    check_audible,
    files_meant,
    none_matches,
)
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store import database

CANDIDATES = "candidates/"  # and a digest, so that what is given twice is kept once


@dataclass(frozen=True, eq=False)
class KeptResults:
    """``meant`` has the file that each name in them meant at first."""

    id: int
    results: BirdnetResults
    meant: dict[str, FileRef]


def add_results(project: Project, given: Sequence[Given], progress: Progress = silent) -> None:
    inventory = look(project)
    check_audible(inventory.source)
    results = read_results(given, inventory.source.names, progress)
    meant, doubts = files_meant(results, inventory.index, {})
    if not meant:
        raise none_matches(results, doubts, inventory.source)
    table = results.table.to_parquet()
    document = {"title": results.title, "notes": results.notes, "meant": {k: astuple(v) for k, v in meant.items()}}
    name = CANDIDATES + hashlib.sha256(table).hexdigest()
    content = pack(document, {"table": np.frombuffer(table, np.uint8)})
    with project.transaction() as db:
        db.execute("DELETE FROM results WHERE species IS NULL AND name = ?", (name,))
        db.execute("INSERT INTO results (name, content) VALUES (?, ?)", (name, content))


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
                table = pd.read_parquet(io.BytesIO(arrays["table"].tobytes()))
                meant = {typed: FileRef(*file) for typed, file in document["meant"].items()}
            except DAMAGE as error:
                raise database.damaged(project.path, error) from error
            kept.append(KeptResults(number, BirdnetResults(document["title"], table, document["notes"]), meant))
    return tuple(kept)


def kept_results(project: Project) -> tuple[KeptResults, ...]:
    return _load(project, result_ids(project))


@lru_cache(maxsize=2)
def detections_in(kept: tuple[KeptResults, ...], inventory: Inventory) -> Detections:
    """Also in files that came after the results."""
    return Detections.of(((each.results, each.meant) for each in kept), inventory.index)


def heard_as(species: Species, detections: Detections) -> tuple[str, ...]:
    """BirdNET's common names for it: the one that was chosen, or else those that its own name fits."""
    settings = species.settings
    if settings.birdnet_name:
        return detections.called(settings.birdnet_name)
    return detections.called(species.name) or detections.called(settings.subject or "")


@lru_cache(maxsize=16)
def candidates_for(names: tuple[str, ...], detections: Detections, inventory: Inventory) -> Candidates:
    return detections.candidates(names, inventory.source)
