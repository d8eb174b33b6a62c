"""The mode for a list of places, each with its own species. It needs no model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN
from gmil_core.errors import InputError
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import spot_of
from gmil_core.media.audio.reading.lengths import length_of
from gmil_core.media.medium import Segments
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.models.runs import Run, all_runs
from gmil_core.project.species import Species, species_names
from gmil_core.ui.components.workbench import Json
from gmil_core.ui.modes.listening import settings_before_cutting
from gmil_core.ui.modes.mode import Mode, question_about
from gmil_core.ui.widgets import kept


@dataclass(frozen=True)
class Clip:
    """``species`` is a number, or a name that the project does not have yet. A yes settles the rest of a ``group``."""

    species: int | str
    name: str
    file: str
    place: SegmentPlace
    about: tuple[str, ...] = ()
    group: str | None = None
    page: str = ""  # in a gallery, those with one title stand together

    @property
    def number(self) -> int | str:
        return f"{self.place.box[0]} {self.place.box[1]}" if self.place.is_stretch else self.place.number


def stretch(start_s: float, end_s: float) -> SegmentPlace:
    return SegmentPlace(STRETCH, (float(start_s), float(end_s)))


def clips_of(inventory: Inventory, verdicts: Sequence[tuple[Verdict, str]]) -> list[Clip]:
    """The places of these verdicts, each with words about it, as far as their files are here."""
    names = species_names(inventory.project)
    return [
        Clip(each.species, names[each.species], name, each.place, (about,) if about else ())
        for each, about in verdicts
        if (name := inventory.index.find(each.file))
    ]


class ClipMode(Mode):
    """If it is ``blind``, nobody else's answer is shown."""

    def __init__(
        self, species: Species, inventory: Inventory, clips: Sequence[Clip], *, blind: bool = False, **scene: object
    ) -> None:
        medium = inventory.source.medium
        settings = inventory.project.cut_settings(medium)
        if medium.in_sequence:
            settings = kept("band", scene["id"], lambda: settings_before_cutting(inventory))
        names = {clip.name for clip in clips}
        question = "Which hold the species named on them?"
        if len(names) == 1:
            question = question_about(min(names), medium, str(scene["mode"]))
        looks = {"history": "clips", "question": question, "hasSubjects": len(names) > 1}
        super().__init__(species, settings, inventory.index.contents, **looks, **scene)
        self._inventory = inventory
        self._clips = clips
        self._blind = blind
        self.servers |= {"items": self._items, "answers": self._answers}
        self.servers["regions"] = lambda want: self.view.regions(self._cut(want["file"]), want) if self._run else {}
        if all(clip.species == species.id for clip in clips) and not blind:
            self.show_other_species()
        else:
            self.scene |= {"others": [], "canFind": False}

    @property
    def paths(self) -> Mapping[str, Path]:
        return self._inventory.source.paths

    @cached_property
    def _run(self) -> Run | None:
        runs = all_runs(self.species.project)
        return runs.get(self.species) or next(iter(runs.values()), None)

    def _cut(self, name: str) -> Segments:
        if not (self._run and (one := self._run.of_file(self._inventory.index.ref(name)))):
            raise InputError("It is not among the files that were last cut into segments. Train again to see it.")
        return one

    def _said_reader(self) -> Callable[[Clip], Json]:
        project = self.species.project
        files = self._inventory.index
        numbers = {name.casefold(): number for number, name in species_names(project).items()}
        given = (each for each in project.ledger.all_verdicts if not self._blind or each.who == self._who)
        latest = {(each.species, spot_of(files.find(each.file) or "", each.place)): each for each in given}

        def read(clip: Clip) -> Json:
            owner = numbers.get(clip.species.casefold()) if isinstance(clip.species, str) else clip.species
            box = clip.place.box
            if clip.place.is_stretch and len(box) == 2:
                box = (*box, 0, length_of(self.paths[clip.file]).rate / 2)
            shown = {"number": clip.number, "isStretch": clip.place.is_stretch, "box": box, "answer": UNKNOWN}
            if verdict := latest.get((owner or 0, spot_of(clip.file, clip.place))):
                said = {} if self._blind else self.said_by(verdict)
                shown |= said | {"answer": verdict.answer, "box": verdict.place.box}
            return shown | {"species": clip.species, "isBlind": self._blind}

        return read

    def _answers(self, want: Json) -> Json:
        """Undo can bring back an item of another queue, which is left as it is."""
        read = self._said_reader()
        clips = {(clip.species, clip.file, clip.number): clip for clip in self._clips}
        owners = want.get("species") or [self.species.id] * len(want["of"])
        found = [
            clips.get((owner, name, numbers[0])) for owner, (name, numbers) in zip(owners, want["of"], strict=True)
        ]
        return {"segments": [clip and [read(clip)] for clip in found]}

    def _shown(self, clip: Clip) -> Json:
        if self.settings.medium.in_sequence:
            file = self.described(clip.file, length_of(self.paths[clip.file])[:2])
            return {"file": file, "box": [*clip.place.box[:2], *file["band"]], "example": clip.place.box[:2]}
        one = self._cut(clip.file)
        file = self.described(clip.file, one.extents[0]) | ({"cut": self.scene["id"]} if one.regions else {})
        return {"file": file, "box": self.view.box_around(np.array([clip.place.box]))}

    def _items(self, want: Json) -> Json:
        read = self._said_reader()
        items = [
            self._shown(clip)
            | {"segments": [read(clip)], "about": clip.about, "group": clip.group, "page": clip.page}
            | {"subject": clip.name, "question": question_about(clip.name, self.settings.medium, "single")}
            for clip in self._clips[want["start"] :][: want["count"]]
        ]
        return {"items": items, "remaining": len(self._clips) - want["start"] - len(items)}
