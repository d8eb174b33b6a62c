"""The hidden list of the files that gmil wrote into a folder. Only those, while unedited, are ever replaced."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from gmil_core.disk import check_writable, content_digest, home, inside, replacing
from gmil_core.errors import InputError

MANIFEST_NAME = ".gmil-exports.json"
ONE_FILE = "file"  # as a record's export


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


def write_manifest(folder: Path, records: Iterable[Record], scratch_folder: Path | None = None) -> None:
    entries = [asdict(record) for record in dict.fromkeys(records)]
    if not entries:
        (folder / MANIFEST_NAME).unlink(missing_ok=True)
        return
    with replacing(folder / MANIFEST_NAME, scratch_folder) as scratch:
        scratch.write_text(json.dumps({"format": 1, "files": entries}, indent=1), encoding="ascii")


def unedited_exports(folder: Path, paths: Iterable[Path]) -> set[Path]:
    """Those of these files, in or below the folder, that are as gmil wrote them."""
    digests_in = cache(lambda parent: {record.digest for record in read_manifest(parent)})
    listed = {path: set().union(*map(digests_in, _folders_above(path, folder))) for path in paths}
    return {path for path, digests in listed.items() if digests and content_digest(path) in digests}


def _folders_above(path: Path, top: Path) -> list[Path]:
    """Up to two above ``top``, as an export keeps a survey's subfolders."""
    return list(path.resolve().parents)[: len(path.parts) - len(top.parts) + 2]


def check_replaceable(path: Path) -> None:
    check_writable(path)
    if path.is_file() and path.stat().st_size and not unedited_exports(path.parent, [path]):
        raise InputError(
            f"{path} is not replaced, because gmil did not write it or it has been edited since. "
            "Name another file, or delete that one if it is not needed."
        )


@contextmanager
def owned_file(path: Path, scratch_folder: Path | None = None) -> Iterator[Path]:
    """As ``replacing``, and the file is listed as ours."""
    with replacing(path, scratch_folder) as scratch:
        yield scratch
        check_replaceable(path)  # it may have been edited during the run
        # The file that is there stays listed too, in case a kill keeps it there.
        digests = {content_digest(each) for each in (scratch, path) if each.is_file()}
        home().mkdir(parents=True, exist_ok=True)
        with FileLock(home() / "manifests.lock"):
            others = [each for each in read_manifest(path.parent) if (each.export, each.name) != (ONE_FILE, path.name)]
            own = [Record(ONE_FILE, "", path.name, path.name, digest) for digest in sorted(digests)]
            write_manifest(path.parent, others + own)


def write_owned(path: Path, content: bytes) -> None:
    with owned_file(path) as scratch:
        scratch.write_bytes(content)
