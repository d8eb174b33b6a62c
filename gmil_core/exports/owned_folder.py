"""Exporting into a folder again: our earlier files for this export and species go, and all others stay."""

from __future__ import annotations

import hashlib
import re
import shutil
import tempfile
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count, takewhile
from pathlib import Path, PurePosixPath

from gmil_core.disk import content_digest, inside, move_durably
from gmil_core.errors import InputError
from gmil_core.formats.manifest import MANIFEST_NAME, Record, read_manifest, stays_inside, write_manifest

SPECIES_BYTES_IN_NAME = 80
BETWEEN_SPECIES = "\t"  # where files hold several
_ONE_AT_A_TIME = threading.Lock()  # the app's tabs are threads, and may share a manifest


@dataclass(frozen=True)
class _Staged:
    stem: str
    suffix: str
    path: Path
    digest: str


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def safe_in_name(species: str) -> str:
    safe = re.sub(r"[^\w \-]", "_", unicodedata.normalize("NFC", species))
    return safe.encode()[:SPECIES_BYTES_IN_NAME].decode(errors="ignore").strip(" -") or "target"


def _is_present(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _digest_if_file(path: Path) -> str | None:
    return content_digest(path) if path.is_file() and not path.is_symlink() else None


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


class _RecordIndex:
    """Finds the records of a file, also on a disk that ignores letter case."""

    def __init__(self, folder: Path, records: Iterable[Record]) -> None:
        self._folder = folder
        self._by_name: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._by_name[_folded(record.name)].append(record)

    def digests(self, name: str) -> set[str]:
        """What was written to the existing file ``name``."""
        path = inside(self._folder, name)
        return {
            record.digest
            for record in self._by_name.get(_folded(name), [])
            if (recorded := inside(self._folder, record.name)).exists() and recorded.samefile(path)
        }


class OwnedFolder:
    """Takes one export's files. After the block, ``renamed`` lists the names used in place of taken ones."""

    def __init__(self, folder: Path, export: str, species: str, scratch: Path) -> None:
        self.renamed: list[str] = []
        self._folder = folder
        self._export = export
        self._species = species
        self._scratch = scratch
        self._staged: dict[str, _Staged] = {}

    def add(self, stem: str, suffix: str, content: bytes) -> None:
        name = self._name(stem + suffix)
        for parent in PurePosixPath(name).parents[:-1]:
            if _is_present(subfolder := self._folder / parent) and not subfolder.is_dir():
                raise InputError(f"{subfolder} is a file, where a folder is needed. Move it, or export elsewhere.")
        if not stays_inside(self._folder, name):
            raise InputError(f"A linked folder leads '{name}' out of {self._folder}. Remove it, or export elsewhere.")
        path = self._staged[name].path if name in self._staged else self._scratch / str(len(self._staged))
        path.write_bytes(content)
        self._staged[name] = _Staged(stem, suffix, path, hashlib.sha256(content).hexdigest())

    def _name(self, typed: str) -> str:
        return inside(self._folder, typed).relative_to(self._folder).as_posix()

    def _is_ours(self, record: Record) -> bool:
        """Whether this export wrote the file, and the file holds no species that this run lacks."""
        then, now = (set(_folded(each).split(BETWEEN_SPECIES)) for each in (record.species, self._species))
        return record.export == self._export and then <= now

    def _spare_names(self, staged: _Staged) -> Iterator[str]:
        stem = f"{staged.stem}.{safe_in_name(self._species)}"
        yield self._name(stem + staged.suffix)
        for number in count(2):
            yield self._name(f"{stem}.{number}{staged.suffix}")

    def _choose_names(self, ours: list[Record], theirs: list[Record]) -> list[Record]:
        our_files = _RecordIndex(self._folder, ours)
        their_files = _RecordIndex(self._folder, theirs)
        earlier_names = {_folded(record.usual_name): record.name for record in ours if record.name != record.usual_name}
        usual_names = {_folded(name) for name in self._staged}
        chosen = {MANIFEST_NAME}

        def is_free(name: str, usual_name: str) -> bool:
            if _folded(name) in chosen or (name != usual_name and _folded(name) in usual_names):
                return False
            path = inside(self._folder, name)
            if not _is_present(path):
                return True
            digest = _digest_if_file(path)
            if digest is None or digest in their_files.digests(name):
                return False
            return digest == self._staged[usual_name].digest or digest in our_files.digests(name)

        records = []
        for usual_name, staged in self._staged.items():
            earlier_name = earlier_names.get(_folded(usual_name), usual_name)
            candidates = chain([earlier_name, usual_name], self._spare_names(staged))
            name = next(name for name in candidates if is_free(name, usual_name))
            chosen.add(_folded(name))
            records.append(Record(self._export, self._species, name, usual_name, staged.digest))
        return records

    def _remove_stale(self, earlier: list[Record], written: list[Record]) -> None:
        kept = _RecordIndex(self._folder, written)
        for record in earlier:
            path = inside(self._folder, record.name)
            if path.exists() and not kept.digests(record.name) and _digest_if_file(path) == record.digest:
                path.unlink()
            if not _is_present(path):
                _remove_empty(takewhile(lambda parent: parent != self._folder, path.parents))

    def _commit(self) -> None:
        # Read only now: an export in a nested block may have written since this one began.
        records = read_manifest(self._folder)
        ours = [record for record in records if self._is_ours(record)]
        theirs = [each for each in records if not self._is_ours(each) and inside(self._folder, each.name).exists()]
        written = self._choose_names(ours, theirs)
        written_names = {record.name for record in written}
        theirs = [record for record in theirs if record.name not in written_names]

        # While files move, both the old and the new are listed, so that a kill leaves none unlisted.
        write_manifest(self._folder, theirs + ours + written, self._scratch)
        for record in written:
            target = inside(self._folder, record.name)
            if _digest_if_file(target) != record.digest:
                move_durably(self._staged[record.usual_name].path, target)
        self._remove_stale(ours, written)
        write_manifest(self._folder, theirs + written, self._scratch)
        self.renamed = [record.name for record in written if record.name != record.usual_name]


@contextmanager
def owned_folder(folder: Path, *, export: str, species: str) -> Iterator[OwnedFolder]:
    """Yield a taker of files, which reach ``folder`` only if the block ends well."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    owner = hashlib.sha256(ascii((export, _folded(species))).encode()).hexdigest()[:12]
    prefix = f".gmil-staging-{owner}-"
    for left_by_a_kill in folder.glob(f"{prefix}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    try:
        with tempfile.TemporaryDirectory(prefix=prefix, dir=folder) as scratch:
            out = OwnedFolder(folder, export, species, Path(scratch))
            yield out
            with _ONE_AT_A_TIME:
                out._commit()
    except BaseException:
        _remove_empty(made)
        raise
