"""A species' model and its scores for every segment, as the project keeps them.

What there is one of for each segment lies in files beside the database, which the species share where they can.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from gmil_core.bags import Array, offsets_of
from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.formats.array_files import ArrayFile, array_writer, mapped, remove_others
from gmil_core.formats.container import DAMAGE, document_of, pack, unpack
from gmil_core.labels.checks.measuring import measuring_checks
from gmil_core.labels.statements import now
from gmil_core.labels.verdicts import answer_segments
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.exclusive import among
from gmil_core.pipeline.measuring.measurement import with_precision
from gmil_core.pipeline.model_file import SavedModel, model_bytes, read_models
from gmil_core.pipeline.predict import Scored
from gmil_core.pipeline.report import Report
from gmil_core.project.models.cut_files import CutFiles, segments_from
from gmil_core.project.models.staleness import CHECKS, FILE_LABELS, LABELS, without
from gmil_core.project.project import Project
from gmil_core.project.species import SPECIES_REMEMBERED, Species

RUN = "run"
ARRAYS = "arrays"

# Only the latest of each run, as one may be large.
_annotations: WeakKeyDictionary[Run, tuple[object, Annotation]] = WeakKeyDictionary()
_among_others: WeakKeyDictionary[Run, tuple[object, Annotation]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Basis:
    """A model, the fingerprints of what its scores were made from, and ``judged`` as in ``Annotation``."""

    saved: SavedModel
    inputs: dict[str, str]
    judged: Mapping[str, tuple[bool, float]]


@dataclass(frozen=True, eq=False)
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
    def from_bytes(cls, content: bytes, folder: Path) -> Run:
        try:
            document, arrays = unpack(content)
            arrays |= {name: mapped(folder, file) for name, file in document.get(ARRAYS, {}).items()}
            (saved,) = read_models(arrays["model"].tobytes(), "The model")
            segments = segments_from(saved.extractor.settings.medium, document["names"], arrays)
            rest = (document[name] for name in ("contents", "inputs", "finished", "judged"))
            return cls(saved, segments, arrays["logits"], Report(**document["report"]), *rest)
        except DAMAGE as error:
            raise InputError("The saved results are damaged. Train again; the labels are safe.") from error

    @property
    def trained_elsewhere(self) -> bool:
        return LABELS not in self.inputs

    @property
    def follows_checks(self) -> bool:
        """A model from a file, from an earlier release or of the published method is replaced only on request."""
        return FILE_LABELS in self.inputs and self.saved.model.settings.preset != "paper"

    @cached_property
    def lineage(self) -> object:
        """Equal for runs that differ only by checks that they followed. They have the same rows."""
        if not self.follows_checks:
            return (self.inputs, self.finished)
        return (without(self.inputs, *CHECKS), self.segments.names)

    def annotated(self, species: Species, saved: SavedModel, segments: Segments, logits: Array) -> Annotation:
        """These logits of some or all of its files, with the labels and checks as they are now."""
        said = self.labelling(species)
        ledger = species.project.ledger
        files = self.files(species.project)
        verdicts = answer_segments(segments, files, ledger.verdicts(species.id)).verdicts
        checks = measuring_checks(ledger, species.id, files)
        within = said.within if segments is self.segments else said.in_files(segments.names)
        return Annotation(saved, segments, logits, said.labels, verdicts, self.judged, within, checks)

    def annotation(self, species: Species) -> Annotation:
        """With the labels, checks and cut-off as they are now, and beside any classes that exclude it."""
        own = self._alone(species)
        if not species.project.settings.exclusive:
            return own
        others = [run._alone(each) for each, run in all_runs(species.project).items() if each != species]
        state = tuple(map(ByIdentity, (own, *others)))
        if (latest := _among_others.get(self)) is None or latest[0] != state:
            latest = _among_others[self] = (state, among(own, others))
        return latest[1]

    def _alone(self, species: Species) -> Annotation:
        said = self.labelling(species)
        settings = species.settings
        wanted = settings.precision_percent / 100 if settings.cutoff_from_precision else None
        state = (ByIdentity(said), settings.cutoff, species.target, wanted)  # a labelling is as new as the ledger
        if (latest := _annotations.get(self)) is None or latest[0] != state:
            saved = replace(self.saved, cutoff=state[1], target=state[2])
            made = self.annotated(species, saved, self.segments, self.logits)
            latest = _annotations[self] = (state, with_precision(made, self.contents, wanted) if wanted else made)
        return latest[1]

    def current_report(self, species: Species, annotation: Annotation, lead: str = "") -> Report:
        """With the problems of the labels as they are now."""
        annotation.report_problems(report := Report.joined([self.report]), lead)
        report.note_sheets(self.labelling(species), lead)
        return report


def _write_arrays(folder: Path, parts: Iterable[Scored], count: int) -> tuple[Segments, list[dict[str, ArrayFile]]]:
    """Returns the segments without their boxes and with only the regions' lengths, and each species' files."""
    outlines = []
    with ExitStack() as stack:
        boxes, regions, spectra, *logits = (stack.enter_context(array_writer(folder)) for _ in range(3 + count))
        for part in parts:
            segments = part.segments
            boxes.append(segments.boxes)
            if segments.spectra is not None:
                spectra.append(segments.spectra)
            for packed in segments.regions:
                regions.append(packed)
            for writer, own in zip(logits, part.logits, strict=True):
                writer.append(own)
            lengths = [np.array([len(packed)]) for packed in segments.regions]
            outlines.append(replace(segments, boxes=np.zeros(0), regions=lengths, spectra=None))
        shared = {"boxes": boxes.finish()} | ({"regions": regions.finish()} if outlines[0].regions else {})
        if (written := spectra.finish())["shape"][0] == shared["boxes"]["shape"][0] > 0:
            shared["spectra"] = written
        return Segments.joined(outlines), [shared | {"logits": writer.finish()} for writer in logits]


def save_runs(
    bases: Mapping[Species, Basis], parts: Iterable[Scored], report: Report, contents: Mapping[str, str]
) -> None:
    """``report`` is complete once the parts are."""
    project = next(iter(bases)).project
    outline, files = _write_arrays(project.folder / ARRAYS, parts, len(bases))
    arrays = {"offsets": outline.offsets, "extents": outline.extents}
    if outline.regions:
        arrays["region_ends"] = offsets_of(np.concatenate(outline.regions))[1:]
    shared = {"names": outline.names, "report": asdict(report), "contents": contents, "finished": now()}
    for (species, basis), own in zip(bases.items(), files, strict=True):
        document = shared | {"inputs": basis.inputs, "judged": basis.judged, ARRAYS: own}
        species.save_result(RUN, pack(document, arrays | {"model": np.frombuffer(model_bytes(basis.saved), np.uint8)}))
    remove_others(project.folder / ARRAYS, array_files(project))


def array_files(project: Project) -> set[str]:
    """Those that the runs use."""
    names = set()
    for species in Species.all_of(project):
        with suppress(*DAMAGE):
            names |= {file["name"] for file in document_of(species.result(RUN) or b"")[ARRAYS].values()}
    return names


@lru_cache(maxsize=SPECIES_REMEMBERED)
def _loaded(species: Species) -> dict[int, Run]:
    """Holds the species' latest run under its id. Earlier ones are dropped, as each page of checks makes one."""
    return {}


def load_run(species: Species) -> Run | None:
    if (result_id := species.result_id(RUN)) is None:
        return None
    loaded = _loaded(species)
    if (run := loaded.get(result_id)) is None:
        try:
            run = Run.from_bytes(species.result(RUN) or b"", species.project.folder / ARRAYS)
        except InputError:
            if species.result_id(RUN) == result_id:
                raise
            return load_run(species)  # its arrays made way for a newer run's
        loaded.clear()
        loaded[result_id] = run
    return run


def all_runs(project: Project) -> dict[Species, Run]:
    """Of the species that have one which can be read."""
    runs = {}
    for species in Species.all_of(project):
        with suppress(InputError):  # its own pages say so
            if run := load_run(species):
                runs[species] = run
    return runs
