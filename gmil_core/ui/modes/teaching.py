"""The mode for the checks that teach most. Each page is chosen by a model that has learned from the one before."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.labels.local_labels import Place
from gmil_core.labels.verdicts import UNSURE, answer_segments, latest_by_stretch
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.check_places import TeachingCheck, teaching_checks
from gmil_core.project.checking.needs import teaching_left
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.models.learning import StillLearningError, can_learn, newest_run, pool_as_saved, rescored_pool
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.learning import why_not_following
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.queues import ItemsMode, label_in_words
from gmil_core.ui.widgets import kept
from gmil_core.ui.wording import JUDGEMENTS, in_app_words

UPLOADED = "/example"  # no file of a project has such a name
SLIVER_S = 1e-4


class TeachingMode(ItemsMode):
    """``allowed`` is a mask of the files to ask about."""

    def __init__(self, species: Species, run: Run, allowed: Array, **scene: object) -> None:
        super().__init__(species, run, adapts=True, **scene)
        self._allowed = allowed
        self._saved_example = saved_example(species)
        self._example = self._first_example()
        self.scene["hasExample"] = bool(self._example)
        self.servers |= {"items": self._items, "example": self._shown_example}
        if self._saved_example and self._saved_example.uploaded:
            self.contents = {**self.contents, UPLOADED: self._saved_example.content}

    def _first_example(self) -> tuple[str, Place] | None:
        """What the person started from, to compare with."""
        project = self.species.project
        files = self.cut.files(project)
        if (example := self._saved_example) and example.is_at_hand(project, files):
            return example.name_among(files) or UPLOADED, example.place
        said = self.cut.labelling(self.species)
        return None if said.labels else next((key for key, label in said.within.items() if label.present), None)

    def path(self, name: str) -> Path:
        if name == UPLOADED and self._saved_example:
            return self._saved_example.uploaded_path(self.species.project)
        return super().path(name)

    def one(self, name: str) -> Segments:
        if name != UPLOADED:
            return super().one(name)
        return kept(
            "example", self.scene["id"], lambda: self.view.preview(name, self.path(name), self.settings)
        ).segments

    def _shown_example(self, want: Json) -> Json:
        """As an item that is only to be looked at."""
        if not self._example:
            return {}
        name, place = self._example
        file = self.described_cut(one := self.one(name))
        return {"file": file, **self.view.shown_example(one, file, place)}

    def _passed(self, segments: Segments, skipped: Iterable[tuple[str, int | str]]) -> Array:
        """A mask of what was skipped, by its number or a stretch's times, and of what a person was unsure of."""
        files = self.cut.files(self.species.project)
        given = self.species.project.ledger.verdicts(self.species.id)
        passed = answer_segments(segments, files, given).answers == UNSURE
        stretches = latest_by_stretch(given, files).items()
        unsure = [(name, f"{start} {end}") for (name, start, end), each in stretches if each.answer == UNSURE]
        rows = {name: segments.rows(file) for file, name in enumerate(segments.names)}
        for name, place in (*skipped, *unsure):
            if (own := rows.get(name)) and isinstance(place, str):
                start, end = map(float, place.split())
                passed[own] |= (segments.boxes[own, 0] < end - SLIVER_S) & (segments.boxes[own, 1] > start + SLIVER_S)
            elif own:
                passed[own][int(place)] = True
        return np.asarray(passed)

    def _as_items(self, pool: Annotation, checks: list[TeachingCheck]) -> list[Json]:
        """With no score, which would sway the answer."""
        segments = self.cut.segments
        if segments.medium.in_sequence:
            make_stretch = self.stretch_maker()
            return [make_stretch(each.file, each.place, [label_in_words(pool, each.file)]) for each in checks]
        make = self.item_maker()
        items = []
        for check in checks:
            number = int(segments.medium.overlap_with(self.one(check.file), check.place).argmax())
            row = segments.offsets[self.number_of(check.file)] + number
            items.append(make(np.array([row]), [f"segment {number}", label_in_words(pool, check.file)]))
        return items

    def _judgement(self, run: Run, pool: Annotation) -> str:
        if not run.follows_checks:
            return why_not_following(run)
        if not can_learn(self.species, run):
            return "The model will learn from these checks when you train again."
        judgement = pool.saved.model.summary.judgement
        lead = "" if teaching_left(self.species) else "More teaching will gain little now. "
        return f"{lead}{JUDGEMENTS[judgement.answer]} {in_app_words(judgement.evidence)}"

    def _items(self, want: Json) -> Json:
        if self.scene.get("endsPage") and not teaching_left(self.species):
            return {"items": [], "remaining": 0}
        run = newest_run(self.species, self.cut)
        try:
            pool = rescored_pool(self.species, run, self._allowed)
            judgement = self._judgement(run, pool)
        except StillLearningError:
            return {"isLearning": True}
        except InputError as error:
            pool = pool_as_saved(self.species, run, self._allowed)
            judgement = f"The model has not learned from your newest checks. {in_app_words(error)}"
        checks = teaching_checks(pool, want["count"], self._passed(pool.segments, want["skipping"]))
        # Whether more will follow is known only once these have been answered.
        return {"items": self._as_items(pool, checks), "remaining": None if checks else 0, "judgement": judgement}
