"""The mode for one file at a time, with the model's marks."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import streamlit as st

from gmil_core.errors import InputError
from gmil_core.labels.statements import FileRef
from gmil_core.labels.verdicts import answer_segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.events import event_numbers
from gmil_core.project.models.learning import StillLearningError, newest_run, rescored
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.listening import places_in
from gmil_core.ui.modes.mode import CutMode, scene_id
from gmil_core.ui.wording import in_app_words

LONGEST_MARK = 40  # segments


class AnnotateMode(CutMode):
    def __init__(self, species: Species, run: Run, names: Sequence[str]) -> None:
        segment = st.query_params.get("segment", "")
        super().__init__(
            species,
            run,
            id=scene_id("annotate", species, run.lineage),
            mode="annotate",
            revision=run.annotation(species).saved.cutoff,
            file=st.query_params.get("file"),
            segment=int(segment) if segment.isdecimal() else None,
        )
        self.run = run
        self.show_other_species()
        self.servers |= {"files": lambda want: {"names": list(names)}, "file": self._file}

    def _marks(self, one: Annotation) -> list[Json]:
        """Marked segments that touch are one mark, or several if they would not fit in view."""
        events: dict[int, list[int]] = {}
        numbers = event_numbers(one.segments, one.marked)
        for number in np.flatnonzero(one.marked).tolist():
            events.setdefault(numbers[number], []).append(number)
        parts = [each[at : at + LONGEST_MARK] for each in events.values() for at in range(0, len(each), LONGEST_MARK)]
        return [{"numbers": each, "box": self.view.box_around(one.segments.boxes[each])} for each in parts]

    def _file(self, want: Json) -> Json:
        species = self.species
        name = want["file"]
        run = newest_run(species, self.run)
        one = run.annotation(species).of_file(self.number_of(name))
        is_learning = False
        problems = []
        try:
            one = rescored(species, run, one)
        except StillLearningError:
            is_learning = True
        except InputError as error:
            problems.append(f"These scores have not learned from your newest checks. {in_app_words(error)}")
        segments = one.segments
        marks = self._marks(one)
        first = marks[0]["box"] if marks else None
        if want["segment"] is not None and want["segment"] < len(segments.boxes):
            first = segments.boxes[want["segment"]]
        file = self.view.opened_at(self.described_cut(segments), first)
        span = want["span"] or file.get("opening")
        numbers = self.view.in_span(segments, span)
        scores = zip(one.probability[numbers], one.posterior[numbers], one.marked[numbers], strict=True)
        verdicts = species.project.ledger.verdicts(species.id)
        answers = answer_segments(segments, self.run.files(species.project), verdicts).answers
        said = f"Labelled {label.spelled_out}" if (label := one.file_labels.get(name)) else "No label"
        return {
            "file": file,
            "span": span,
            "segments": [
                each | {"probability": round(alone, 5), "posterior": round(together, 5), "marked": bool(marked)}
                for each, (alone, together, marked) in zip(self.said_reader()(segments, numbers), scores, strict=True)
            ],
            "overview": self.view.overview(segments, one.posterior, one.marked, answers),
            "marks": marks,
            "within": places_in(species, self.run.labelling(species), FileRef(name, self.contents[name])),
            "cutoff": one.saved.cutoff,
            "summary": f"{said}. {one.marked.sum():,} of {len(one.marked):,} segments are marked as {species.name}.",
            "warnings": [*problems, *one.label_problems().values()],
            "isLearning": is_learning,
        }
