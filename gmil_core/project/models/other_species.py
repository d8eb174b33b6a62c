"""What is known of a project's other species in one file. Nothing is worked out for any other file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.labels.verdicts import answer_segments
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species

FILES_REMEMBERED = 16


class FileMarker:
    """A species' model, with its labels and cut-off as they were when this was made."""

    def __init__(self, species: Species, run: Run) -> None:
        self._run = run
        self._saved = replace(run.saved, cutoff=species.settings.cutoff)
        self._said = run.labelling(species)
        self._files = run.files(species.project)
        self._numbers = {name: number for number, name in enumerate(run.segments.names)}
        self._marks = lru_cache(FILES_REMEMBERED)(self._work_out)

    def marks(self, file: FileRef, verdicts: Sequence[Verdict]) -> tuple[Segments, Array] | None:
        """The file's segments, and a mask of those marked without a verdict. None if the model has not seen it."""
        name = self._files.find(file)
        return self._marks(name, tuple(verdicts)) if name in self._numbers else None

    def _work_out(self, name: str, verdicts: Sequence[Verdict]) -> tuple[Segments, Array]:
        run = self._run
        one = run.segments.of_file(number := self._numbers[name])
        checked = answer_segments(one, self._files, verdicts).verdicts
        logits = run.logits[run.segments.rows(number)]
        within = self._said.in_files([name])
        annotation = Annotation(self._saved, one, logits, self._said.labels, checked, within=within)
        return one, annotation.marked & (checked == UNKNOWN)
