"""A species' example from outside its checks: a file that was uploaded, or a place that an earlier release saved."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

from gmil_core.disk import inside, write_file
from gmil_core.errors import InputError
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import FileRef
from gmil_core.media.extractor import Extractor
from gmil_core.media.medium import Segments
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.examples import Example, describe_example
from gmil_core.project.project import Project
from gmil_core.project.species import Species

EXAMPLE = "example"
EXAMPLES_FOLDER = "examples"


@dataclass(frozen=True)
class SavedExample:
    """``place`` is as in ``pipeline.examples``. An ``uploaded`` file is not one of the project's."""

    name: str
    content: str
    place: tuple[float, ...] = ()
    uploaded: bool = False

    def uploaded_path(self, project: Project) -> Path:
        return inside(project.folder / EXAMPLES_FOLDER, self.content[:32] + PurePosixPath(self.name).suffix)

    def name_among(self, files: FileIndex) -> str | None:
        return None if self.uploaded else files.find(FileRef(self.name, self.content))

    def is_at_hand(self, project: Project, files: FileIndex) -> bool:
        return self.uploaded_path(project).is_file() if self.uploaded else bool(self.name_among(files))

    def described(self, project: Project, index: FileIndex, reader: SurveyReader) -> Example | None:
        """None while its file is away, which sets it aside as it does a check."""
        if not self.is_at_hand(project, index):
            return None
        if name := self.name_among(index):
            return next((Example(name, file, self.place) for _, file in reader.described([name])), None)
        path = self.uploaded_path(project)
        return Example(self.name, reader.cache.describe(reader.extractor, path, self.content), self.place)


def upload_example(species: Species, extractor: Extractor, name: str, content: bytes, place: Sequence[float]) -> None:
    """It does not join the survey. One that cannot be used is refused, and the earlier one stays."""
    digest = hashlib.sha256(content).hexdigest()
    example = SavedExample(PurePosixPath(name).name, digest, tuple(map(float, place)), uploaded=True)
    path = example.uploaded_path(species.project)
    is_new = not path.exists()
    write_file(path, content)
    try:
        file = describe_example(extractor, example.name, path)
        one = Segments.of_files(extractor.settings.medium, {example.name: file})
        Example(example.name, file, example.place).settled(one)
    except InputError:
        if is_new:
            path.unlink()
        raise
    species.save_result(EXAMPLE, json.dumps(asdict(example)).encode())


def saved_example(species: Species) -> SavedExample | None:
    saved = json.loads(species.result(EXAMPLE) or "null")
    return saved and SavedExample(**saved | {"place": tuple(saved["place"])})


def forget_example(species: Species) -> None:
    species.save_result(EXAMPLE, b"null")
