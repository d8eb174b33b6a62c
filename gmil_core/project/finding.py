"""Find more like this, in a project that may have no labels and no model.

    start_job(project.key, "Describing the files", partial(describe_files, species))  # once, for all species
    finder = load_finder(project)
    choose_example(species, finder, "marsh/a.wav", (12.4, 13.1))  # or upload_example
    rows = finder.next_page(species, 24)
    verdicts.record(species, finder, {row: 1}, who)  # and the next page is better

A ``Finder`` has a run's ``segments``, ``contents``, ``answers()``, ``labelling()`` and ``source()``.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.disk import file_stamp, inside, write_file
from gmil_core.errors import InputError
from gmil_core.formats.array_files import ArrayFile, mapped, remove_others
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.labels.statements import FileRef
from gmil_core.media.extractor import Extractor, UnknownRecipeError
from gmil_core.media.segments import Segments
from gmil_core.pipeline.examples import describe_example
from gmil_core.pipeline.similarity import LikenessIndex, Projection
from gmil_core.progress import Progress, silent
from gmil_core.project.cut_files import CutFiles, segment_arrays, segments_from
from gmil_core.project.project import Project
from gmil_core.project.reading import every_file, open_reader
from gmil_core.project.species import Species
from gmil_core.project.staleness import CUT, FILES, current_inputs

# Beside the database, not in it: it is large, serves every species, and can be made again.
FINDER_FILE = "finder.zip"
POINTS_FOLDER = "finder"
EXAMPLE = "example"
EXAMPLES_FOLDER = "examples"


@dataclass(frozen=True)
class Example:
    """``place`` is as in ``pipeline.similarity``. An ``uploaded`` file is not one of the project's."""

    name: str
    content: str
    place: tuple[float, ...] = ()
    uploaded: bool = False

    def uploaded_path(self, project: Project) -> Path:
        return inside(project.folder / EXAMPLES_FOLDER, self.content[:32] + PurePosixPath(self.name).suffix)


@dataclass(frozen=True, eq=False)
class Finder(CutFiles):
    """``staleness.changed_since(finder.inputs, species)`` says whether the files should be described again."""

    segments: Segments
    contents: Mapping[str, str]
    index: LikenessIndex
    extractor: Extractor
    inputs: dict[str, str]

    def to_bytes(self, points: ArrayFile) -> bytes:
        document, arrays = self.extractor.entries()
        index = self.index
        document |= {"names": self.segments.names, "contents": self.contents, "inputs": self.inputs, "points": points}
        arrays |= {"crowding": index.crowding, **asdict(index.projection)}
        return pack(document, arrays | segment_arrays(self.segments))

    @classmethod
    def from_bytes(cls, content: bytes, folder: Path) -> Finder:
        document, arrays = unpack(content)
        extractor = Extractor.from_entries(document, arrays)
        segments = segments_from(extractor.settings.medium, document["names"], arrays)
        projection = Projection(arrays["mean"], arrays["axes"])
        index = LikenessIndex(segments, projection, mapped(folder, document["points"]), arrays["crowding"])
        return cls(segments, document["contents"], index, extractor, document["inputs"])

    def scores(self, species: Species) -> Array | None:
        """Each segment's similarity to the example and the yeses, away from the noes. None with nothing to go by.

        Raises InputError if the example can no longer be used.
        """
        example = chosen_example(species)
        verdicts = self.answers(species).verdicts
        if example is None and not (verdicts == 1).any():
            return None
        return self.index.scores(_point(self, species.project, example) if example else None, verdicts)

    def next_page(self, species: Species, count: int) -> Array:
        """The best rows that have no answer yet, a few from each file. Empty with nothing to go by."""
        if (scores := self.scores(species)) is None:
            return np.zeros(0, int)
        return self.index.best(scores, self.answers(species).answers == UNKNOWN, count)


def describe_files(species: Species, progress: Progress = silent) -> None:
    """The job. Training shares its features, so neither describes a file that the other has."""
    folder = species.project.folder
    inventory = every_file(species.project, progress)
    inputs = {name: value for name, value in current_inputs(species, inventory).items() if name in (FILES, CUT)}
    reader = open_reader(inventory, progress)
    index, points = LikenessIndex.of(reader, folder / POINTS_FOLDER, progress)
    finder = Finder(index.segments, inventory.index.contents, index, reader.extractor, inputs)
    write_file(folder / FINDER_FILE, finder.to_bytes(points))
    remove_others(folder / POINTS_FOLDER, [points["name"]])


@lru_cache(maxsize=2)
def _load(path: Path, stamp: str) -> Finder:
    return Finder.from_bytes(path.read_bytes(), path.with_name(POINTS_FOLDER))


def load_finder(project: Project) -> Finder | None:
    """None until the job has run, or if it must run again. The same object until then."""
    path = project.folder / FINDER_FILE
    with suppress(FileNotFoundError, UnknownRecipeError, *DAMAGE):
        return _load(path, file_stamp(path))
    return None


@lru_cache(maxsize=16)
def _point(finder: Finder, project: Project, example: Example) -> Array:
    if example.uploaded:
        if not (path := example.uploaded_path(project)).is_file():
            raise InputError(f"The example '{example.name}' is not on this computer. Upload it again.")
        described = describe_example(finder.extractor.with_network(project.network), example.name, path)
        return finder.index.example_from(example.name, described, example.place)
    name = finder.files(project).find(FileRef(example.name, example.content))
    if name not in finder.segments.names:
        raise InputError(f"'{example.name}' is not among the described files. Describe them again, or choose another.")
    return finder.index.example_at(finder.segments.names.index(name), example.place)


def _keep(species: Species, finder: Finder, example: Example) -> None:
    _point(finder, species.project, example)  # one that cannot be used is refused, and the earlier one stays
    species.save_result(EXAMPLE, json.dumps(asdict(example)).encode())


def choose_example(species: Species, finder: Finder, name: str, place: Sequence[float] = ()) -> None:
    """A place in one of the finder's files. It is no verdict: record one too, if the user vouches for it."""
    _keep(species, finder, Example(name, finder.contents.get(name, ""), tuple(map(float, place))))


def upload_example(species: Species, finder: Finder, name: str, content: bytes, place: Sequence[float] = ()) -> None:
    """A file from elsewhere, which does not join the survey. With no place, all of it is the example."""
    digest = hashlib.sha256(content).hexdigest()
    example = Example(PurePosixPath(name).name, digest, tuple(map(float, place)), uploaded=True)
    path = example.uploaded_path(species.project)
    is_new = not path.exists()
    write_file(path, content)
    try:
        _keep(species, finder, example)
    except InputError:
        if is_new:
            path.unlink()
        raise


def chosen_example(species: Species) -> Example | None:
    saved = json.loads(species.result(EXAMPLE) or "null")
    return saved and Example(**saved | {"place": tuple(saved["place"])})


def forget_example(species: Species) -> None:
    species.save_result(EXAMPLE, b"null")
