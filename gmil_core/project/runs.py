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
from gmil_core.labels.statements import now
from gmil_core.media.segments import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel, model_bytes, read_model
from gmil_core.pipeline.report import Report
from gmil_core.project.cut_files import CutFiles, segment_arrays, segments_from
from gmil_core.project.species import Species

RUN = "run"


@dataclass(frozen=True)
class Run(CutFiles):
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
        model = np.frombuffer(model_bytes(self.saved), np.uint8)
        return pack(document, {**segment_arrays(segments), "logits": self.logits, "model": model})

    @classmethod
    def from_bytes(cls, content: bytes) -> Run:
        try:
            document, arrays = unpack(content)
            saved = read_model(arrays["model"].tobytes(), "The model")
            segments = segments_from(saved.extractor.settings.medium, document["names"], arrays)
            rest = (document[name] for name in ("contents", "inputs", "finished", "judged"))
            return cls(saved, segments, arrays["logits"], Report(**document["report"]), *rest)
        except DAMAGE as error:
            raise InputError("The saved results are damaged. Train again; the labels are safe.") from error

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


@lru_cache(maxsize=4)
def _load(species: Species, result_id: int) -> Run:
    return Run.from_bytes(species.result(RUN) or b"")


def load_run(species: Species) -> Run | None:
    result_id = species.result_id(RUN)
    return None if result_id is None else _load(species, result_id)
