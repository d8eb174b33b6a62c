"""The hidden list of the files that exports wrote into a folder."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from gmil_core.disk import inside, replacing

MANIFEST_NAME = ".gmil-exports.json"


@dataclass(frozen=True)
class Record:
    export: str
    species: str
    name: str
    usual_name: str  # differs from ``name`` where that was taken
    digest: str


def stays_inside(folder: Path, name: str) -> bool:
    """Whether no linked subfolder leads ``name`` out of the folder."""
    return inside(folder, name).parent.resolve().is_relative_to(folder.resolve())


def read_manifest(folder: Path) -> list[Record]:
    """The sound records. Anyone can edit the list, and a file with no record is merely left alone."""
    try:
        entries = list(json.loads((folder / MANIFEST_NAME).read_bytes())["files"])
    except (FileNotFoundError, ValueError, TypeError, KeyError, RecursionError):
        return []
    records = []
    for entry in entries:
        with suppress(ValueError, TypeError, OSError, RuntimeError):
            record = Record(**entry)
            if all(isinstance(value, str) for value in astuple(record)) and stays_inside(folder, record.name):
                with suppress(FileNotFoundError):
                    inside(folder, record.name).lstat()  # raises for a name that no file can have
                records.append(record)
    return records


def write_manifest(folder: Path, records: Iterable[Record], scratch_folder: Path) -> None:
    entries = [asdict(record) for record in dict.fromkeys(records)]
    if not entries:
        (folder / MANIFEST_NAME).unlink(missing_ok=True)
        return
    with replacing(folder / MANIFEST_NAME, scratch_folder) as scratch:
        scratch.write_text(json.dumps({"format": 1, "files": entries}, indent=1), encoding="ascii")
