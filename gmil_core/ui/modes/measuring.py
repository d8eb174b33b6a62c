"""The mode for measuring checks. It shows a place and nothing of what the model thinks of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gmil_core.bags import UNKNOWN
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.verdicts import YES
from gmil_core.project.checking.measuring import classes_with, latest_answers
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.mode import CutMode, question_about

AROUND_A_POINT = 0.06  # of a photo's longer side, each way


class MeasuringMode(CutMode):
    """In place of a segment's number, a check has its sample and draw."""

    def __init__(self, species: Species, run: Run, checks: Sequence[MeasuringCheck], **scene: object) -> None:
        medium = run.segments.medium
        question = question_about(species.name, medium, str(scene["mode"]))
        if run.segments.regions:
            question = f"Is the point in the middle of the cross {species.name}?"
        looks = {"question": question, "others": [], "canFind": False}
        self._classes = list(classes) if len(classes := classes_with(species, run)) > 1 else []
        if self._classes:
            named = [{"id": each.id, "name": each.name} for each in self._classes]
            scene |= {"mode": "single", "classes": named}
            looks["question"] = "What is at the middle of the cross?"
        super().__init__(species, run, history="measuring", **looks, **scene)
        self._checks = checks
        self.servers |= {"items": self._items, "answers": self._answers}

    def _said_reader(self) -> Callable[[str], Json]:
        latest = {
            f"{sample}/{draw}": each
            for (sample, draw), each in latest_answers(self.species, [each.id for each in self._classes]).items()
        }

        def read(number: str) -> Json:
            said = self.said_by(given) | {"answer": given.answer} if (given := latest.get(number)) else {}
            said |= {"chosen": given.species} if given and given.answer == YES and self._classes else {}
            return {"number": number, "isDrawn": True, "box": [], "answer": UNKNOWN} | said

        return read

    def _answers(self, want: Json) -> Json:
        read = self._said_reader()
        return {"segments": [[read(number)] for _, (number,) in want["of"]]}

    def _shown(self, check: MeasuringCheck) -> Json:
        segments = self.cut.segments
        extent = segments.extents[self.number_of(check.file)]
        file = self.described(check.file, extent)
        if segments.medium.in_sequence:
            return {"file": file, "box": [*check.place, *file["band"]], "about": []}
        if not segments.regions:
            return {"file": file, "box": [], "segment": int(check.place[0]), "about": []}
        areas = segments.boxes[segments.rows(self.number_of(check.file)), 4]
        reach = min(AROUND_A_POINT * float(extent.max()), 2 * float(areas.mean()) ** 0.5)  # a mosaic is far wider
        box = [check.place[0] - reach, check.place[1] - reach, 2 * reach, 2 * reach]
        return {"file": file, "box": box, "point": check.place, "about": [self.view.place_in_words(check.place)]}

    def _items(self, want: Json) -> Json:
        read = self._said_reader()
        items = [
            self._shown(check) | {"segments": [read(f"{check.sample.name}/{check.draw}")], "group": None}
            for check in self._checks[want["start"] :][: want["count"]]
        ]
        return {"items": items, "remaining": len(self._checks) - want["start"] - len(items)}
