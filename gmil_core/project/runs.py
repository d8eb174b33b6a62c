"""A training run as the project keeps it."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import FileRef, now
from gmil_core.labels.verdicts import SegmentAnswers, answer_segments
from gmil_core.media.segments import Segments
from gmil_core.media.source import Source
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel, model_bytes, read_model
from gmil_core.pipeline.report import Report
from gmil_core.project.inventory import look
from gmil_core.project.labels import labelling_of
from gmil_core.project.project import Project
from gmil_core.project.species import Species

RUN = "run"


@dataclass(frozen=True)
class Run:
    """Its files keep the names that they had then. ``contents`` has their digests, by which statements find them."""

    saved: SavedModel
    segments: Segments
    logits: Array
    report: Report
    contents: Mapping[str, str]
    inputs: dict[str, str]
    finished: str
    judged: Mapping[str, tuple[bool, float]]

    @classmethod
    def of(cls, made: Annotation, report: Report, contents: Mapping[str, str], inputs: dict[str, str]) -> Run:
        return cls(made.saved, made.segments, made.logits, report, contents, inputs, now(), made.judged)

    def to_bytes(self) -> bytes:
        segments = self.segments
        document = {
            "names": segments.names,
            "report": asdict(self.report),
            "contents": self.contents,
            "inputs": self.inputs,
            "finished": self.finished,
            "judged": self.judged,
        }
        arrays = {"offsets": segments.offsets, "boxes": segments.boxes, "extents": segments.extents}
        if segments.regions:
            arrays["regions"] = np.concatenate(segments.regions)
            arrays["region_ends"] = np.cumsum([len(packed) for packed in segments.regions])
        model = np.frombuffer(model_bytes(self.saved), np.uint8)
        return pack(document, {**arrays, "logits": self.logits, "model": model})

    @classmethod
    def from_bytes(cls, content: bytes) -> Run:
        try:
            document, arrays = unpack(content)
            saved = read_model(arrays["model"].tobytes(), "The model")
            segments = Segments(
                saved.extractor.settings.medium,
                document["names"],
                arrays["offsets"],
                arrays["boxes"],
                arrays["extents"],
                np.split(arrays["regions"], arrays["region_ends"][:-1]) if "regions" in arrays else (),
            )
            rest = (document[name] for name in ("contents", "inputs", "finished", "judged"))
            return cls(saved, segments, arrays["logits"], Report(**document["report"]), *rest)
        except DAMAGE as error:
            raise InputError("The saved results are damaged. Train again; the labels are safe.") from error

    def files(self, project: Project) -> FileIndex:
        return project.ledger.index(self.contents)

    def labelling(self, species: Species) -> Labelling:
        return labelling_of(species, self.contents)

    def answers(self, species: Species) -> SegmentAnswers:
        project = species.project
        return answer_segments(self.segments, self.files(project), project.ledger.verdicts(species.id))

    def annotation(self, species: Species) -> Annotation:
        """With the labels, verdicts and cut-off as they are now."""
        saved = replace(self.saved, cutoff=species.settings.cutoff, target=species.target)
        said = self.labelling(species)
        verdicts = self.answers(species).verdicts
        return Annotation(saved, self.segments, self.logits, said.labels, verdicts, self.judged, said.within)

    def current_report(self, species: Species, annotation: Annotation) -> Report:
        """With the problems of the labels as they are now."""
        annotation.report_problems(report := deepcopy(self.report))
        report.note_sheets(self.labelling(species))
        return report

    def source(self, project: Project) -> Source:
        """The run's files under their names of the time, wherever they are now. A replaced file is absent."""
        inventory = look(project)
        if not inventory.source.paths:
            return inventory.source
        index = inventory.index
        found = {name: index.find(FileRef(name, content)) for name, content in self.contents.items()}
        paths = {name: inventory.source.paths[present] for name, present in found.items() if present}
        return replace(inventory.source, paths=paths, absent=tuple(name for name in found if name not in paths))


@lru_cache(maxsize=4)
def _load(species: Species, result_id: int) -> Run:
    return Run.from_bytes(species.result(RUN) or b"")


def load_run(species: Species) -> Run | None:
    result_id = species.result_id(RUN)
    return None if result_id is None else _load(species, result_id)
