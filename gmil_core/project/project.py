"""A project: a folder with its database, uploaded files and feature cache."""

from __future__ import annotations

import json
import re
import secrets
import shutil
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from gmil_core.disk import content_digest, home, inside, replacing
from gmil_core.errors import InputError, name_some
from gmil_core.media.cache import FeatureCache
from gmil_core.media.folders import is_clutter, unpack_zip
from gmil_core.media.settings import CutSettings, default_segments
from gmil_core.progress import Progress
from gmil_core.project import database
from gmil_core.workflows.source import Source, read_source, require_files

UPLOADS = "files"
UNNAMED = "my species"


def checked_name(name: str, what: str) -> str:
    if not (name := " ".join(name.split())):
        raise InputError(f"The {what} needs a name. Type one.")
    return name


class FilesMovedError(InputError):
    """The project's data is not where it was."""


@lru_cache(maxsize=2)
def _table_source(path: Path, size: int, modified_ns: int) -> Source:
    return read_source(path)


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def create(cls, name: str) -> Project:
        name = checked_name(name, "project")
        project = cls(new_folder(name))
        database.create(project.path)
        with database.transaction(project.path) as db:
            db.execute("INSERT INTO species (name) VALUES (?)", (UNNAMED,))
        project.put("name", name)
        return project

    @classmethod
    def open(cls, key: str) -> Project:
        project = cls(inside(shelf(), key))
        if not project.path.is_file():
            raise InputError(f"There is no project '{key}' on this computer. Open another from Home.")
        database.check(project.path)
        return project

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def path(self) -> Path:
        return self.folder / database.FILE_NAME

    @property
    def name(self) -> str:
        return str(self.get("name", self.key))

    @property
    def cache(self) -> FeatureCache:
        return FeatureCache(self.folder / "cache")

    def query(self, sql: str, *values: object) -> list[Any]:
        with database.transaction(self.path) as db:
            return db.execute(sql, values).fetchall()

    def get(self, key: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(found[0][0]) if found else default

    def put(self, key: str, value: object) -> None:
        self.query("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @property
    def data_path(self) -> Path | None:
        """A folder read in place, or the uploads."""
        stored = self.get("data")
        if stored is None:
            return None
        return Path(stored["path"]) if stored["in_place"] else inside(self.folder, stored["path"])

    @property
    def reads_in_place(self) -> bool:
        return bool(self.get("data", {}).get("in_place"))

    def source(self) -> Source:
        """The files as they are on disk now."""
        if (path := self.data_path) is None:
            raise InputError("This project has no files yet. Add some on the Data page.")
        if not path.exists():
            raise FilesMovedError(f"The files are no longer at {path}. Name the folder where they are now.")
        if path.is_dir():
            return read_source(path)
        return _table_source(path, path.stat().st_size, path.stat().st_mtime_ns)

    def read_in_place(self, path: Path) -> None:
        if path.suffix.lower() == ".zip" and path.is_file():
            with path.open("rb") as stream:
                self.add_uploads([(path.name, stream)])
            return
        require_files(read_source(path))
        self.put("data", {"path": str(path.resolve()), "in_place": True})

    def relocate(self, path: Path) -> None:
        """Point to the same files in a new place."""
        source, known = require_files(read_source(path)), [name for (name,) in self.query("SELECT name FROM digests")]
        if known and not source.table and set(known).isdisjoint(source.names):
            raise InputError(
                f"{path} holds none of this project's files. Name the folder that has {name_some(known, 2)}."
            )
        self.read_in_place(path)

    def add_uploads(self, uploads: list[tuple[str, IO[bytes]]]) -> None:
        """Add files and the contents of ZIPs: all of them, or none if any would replace a different file."""
        arriving, kept = self.folder / f".arriving-{secrets.token_hex(4)}", self.folder / UPLOADS
        try:
            for number, (name, stream) in enumerate(uploads):
                _receive(name, stream, arriving / str(number))
            moves, clashes = _plan_moves(arriving, kept)
            if clashes:
                raise InputError(
                    f"Different files share the name {name_some(clashes)}, so nothing was added. "
                    "Upload the folder or a ZIP that holds them all, which keeps their subfolders apart."
                )
            for target, new in moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                new.replace(target)
        finally:
            shutil.rmtree(arriving, ignore_errors=True)
        if kept.exists() and read_source(kept).names:
            self.put("data", {"path": UPLOADS, "in_place": False})
        else:
            raise InputError(
                "The upload holds no recordings or photos. A label sheet goes in step 2, "
                "and a table of features under 'Feature table'."
            )

    def add_table(self, name: str, content: bytes) -> None:
        folder = self.folder / "tables" / secrets.token_hex(4)
        try:
            with replacing(path := inside(folder, name)) as scratch:
                scratch.write_bytes(content)
            read_source(path)
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self.put("data", {"path": path.relative_to(self.folder).as_posix(), "in_place": False})

    def cut_settings(self, medium: str) -> CutSettings:
        return CutSettings(**self.get(f"cut/{medium}", {"segments": default_segments(medium)}))

    def set_cut_settings(self, settings: CutSettings) -> None:
        self.put(f"cut/{settings.medium}", asdict(settings))

    @property
    def network(self) -> Path | None:
        """Where the pretrained feature model is, if the user named a place."""
        return Path(named) if (named := self.get("network")) else None

    def rename(self, name: str) -> None:
        self.put("name", checked_name(name, "project"))

    def add_truth(self, uploads: list[tuple[str, IO[bytes]]]) -> None:
        """Annotation tables or masks, loose or zipped. They replace earlier ones."""
        folder = self.folder / f"truth-{secrets.token_hex(4)}"
        for name, stream in uploads:
            _receive(name, stream, folder)
        self.put("truth", {"path": folder.name, "in_place": False})

    def digests(self, paths: Mapping[str, Path], progress: Progress | None) -> dict[str, str]:
        """Content digests, read afresh only for files whose size or time has changed.

        Without ``progress`` a page is waiting, so a file that is plainly new or different is not read.
        """
        known = {name: rest for name, *rest in self.query("SELECT * FROM digests")}
        digests: dict[str, str] = {}
        fresh = []
        for name, path in paths.items():
            try:
                stamp = [(status := path.stat()).st_size, status.st_mtime_ns]
                if progress is None and known.get(name, [])[:1] != stamp[:1]:
                    known[name] = [*stamp, "new"]
                if known.get(name, [])[:2] != stamp:
                    if progress:
                        progress("Looking at the files", len(digests) / len(paths))
                    known[name] = [*stamp, content_digest(path)]
                    fresh.append((name, *known[name]))
                digests[name] = known[name][2]
            except OSError:
                digests[name] = "unreadable"
        if fresh:
            with database.transaction(self.path) as db:
                db.executemany("REPLACE INTO digests VALUES (?, ?, ?, ?)", fresh)
        return digests


def _receive(name: str, stream: IO[bytes], folder: Path) -> None:
    place = inside(folder, name)
    if name.lower().endswith(".zip"):
        unpack_zip(stream, name, folder)
    elif not is_clutter(name):
        with replacing(place) as scratch, scratch.open("wb") as out:
            shutil.copyfileobj(stream, out)


def _plan_moves(arriving: Path, kept: Path) -> tuple[dict[Path, Path], list[str]]:
    moves: dict[Path, Path] = {}
    clashes = []
    for new in sorted(path for path in arriving.rglob("*") if path.is_file()):
        name = Path(*new.relative_to(arriving).parts[1:])
        other = moves.get(kept / name, kept / name)
        if other.exists() and (other.is_dir() or content_digest(other) != content_digest(new)):
            clashes.append(name.as_posix())
        elif not other.exists():
            moves[kept / name] = new
    return moves, clashes


def shelf() -> Path:
    return home() / "projects"


def new_folder(name: str) -> Path:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return shelf() / f"{'-'.join(re.findall('[a-z0-9]+', plain))[:40] or 'project'}-{secrets.token_hex(3)}"


def project_keys() -> list[str]:
    """The most recently changed first."""
    files = sorted(shelf().glob(f"[!.]*/{database.FILE_NAME}"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return [path.parent.name for path in files]
