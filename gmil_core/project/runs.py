"""A training run as the project keeps it, and whether it still fits the project's data."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.formats.model_file import SavedModel, model_bytes, read_model
from gmil_core.progress import Progress
from gmil_core.project import verdicts
from gmil_core.project.species import Species
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import Source
from gmil_core.workflows.survey import Layout

RUN = "run"
VERDICTS = "the verdicts"


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def current_inputs(species: Species, source: Source, progress: Progress | None = None) -> dict[str, str]:
    """A fingerprint of each thing that a result depends on, by its name in plain words."""
    labels, present = species.labels(), set(source.names)
    paths = {source.title: table} if source.table and (table := species.project.data_path) else source.paths
    return {
        "the files": fingerprint(species.project.digests(paths, progress)),
        "the way files are cut": fingerprint(asdict(species.project.cut_settings(source.medium))),
        "the labels": fingerprint({name: (x.kind, x.low, x.high) for name, x in labels.items() if name in present}),
        "the training settings": fingerprint(asdict(species.train_settings)),
        VERDICTS: fingerprint(verdicts.state(species)),
    }


def changed_since(inputs: dict[str, str], species: Species, source: Source) -> list[str]:
    now = current_inputs(species, source)
    return [what for what, then in inputs.items() if now.get(what) != then]


@dataclass(frozen=True)
class Run:
    saved: SavedModel
    layout: Layout
    logits: Array
    report: Report
    inputs: dict[str, str]
    finished: str
    judged: Mapping[str, tuple[bool, float]]

    @classmethod
    def of(cls, annotation: Annotation, report: Report, inputs: dict[str, str]) -> Run:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return cls(annotation.saved, annotation.layout, annotation.logits, report, inputs, now, annotation.judged)

    def to_bytes(self) -> bytes:
        layout = self.layout
        document = {"medium": layout.medium, "names": layout.names, "report": asdict(self.report)}
        arrays = {name: value for name, value in vars(layout).items() if isinstance(value, np.ndarray)}
        if layout.regions:
            arrays |= {
                "regions": np.concatenate(layout.regions),
                "region_ends": np.cumsum([len(r) for r in layout.regions]),
            }
        model = np.frombuffer(model_bytes(self.saved), np.uint8)
        document |= {"inputs": self.inputs, "finished": self.finished, "judged": self.judged}
        return pack(document, {**arrays, "logits": self.logits, "model": model})

    @classmethod
    def from_bytes(cls, content: bytes) -> Run:
        try:
            document, arrays = unpack(content)
            saved, logits = read_model(arrays.pop("model").tobytes(), "The model"), arrays.pop("logits")
            regions = np.split(arrays.pop("regions"), arrays.pop("region_ends")[:-1]) if "regions" in arrays else ()
            layout = Layout(document["medium"], document["names"], **arrays, regions=regions)
            return cls(
                saved,
                layout,
                logits,
                Report(**document["report"]),
                document["inputs"],
                document["finished"],
                document["judged"],
            )
        except DAMAGE as error:
            raise InputError("The saved results are damaged. Train again; the labels are safe.") from error

    def report_with(self, annotation: Annotation) -> Report:
        """With the problems of the labels as they are now."""
        annotation.report_problems(report := deepcopy(self.report))
        return report

    def annotation(self, species: Species) -> Annotation:
        """With the labels, verdicts and cut-off as they are now."""
        saved = replace(self.saved, cutoff=species.cutoff, target=species.name)
        return Annotation(
            saved,
            self.layout,
            self.logits,
            species.labels(),
            verdicts.placed(species, self.layout).verdicts,
            self.judged,
        )


@lru_cache(maxsize=4)
def _load(species: Species, name: str, result_id: int) -> Run:
    return Run.from_bytes(species.result(name) or b"")


def load_run(species: Species, name: str = RUN) -> Run | None:
    result_id = species.result_id(name)
    return None if result_id is None else _load(species, name, result_id)
