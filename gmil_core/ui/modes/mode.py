"""What every mode does: finding a file, serving its pictures and sound, and saving acts."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import streamlit as st

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import FileRef, MeasuringAnswer, Verdict
from gmil_core.labels.verdicts import answer_segments, latest_by_segment, latest_by_stretch
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Medium, Segments
from gmil_core.project.checking.needs import teaching_left
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files, check_readable
from gmil_core.ui.finding import find_like
from gmil_core.ui.frame import REVIEW, TRAIN
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes import acts
from gmil_core.ui.modes.other_species import OtherSpecies
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import kept


def scene_id(*identity: object) -> str:
    """The same until ``identity`` changes, and so for as long as the browser should keep its place."""
    return kept("scene", identity, lambda: secrets.token_hex(8))


def question_about(name: str, medium: Medium, layout: str) -> str:
    if medium.in_sequence:
        return f"Which hold {name}?" if layout == "gallery" else f"Is {name} in the outlined stretch?"
    return f"Which are {name}?" if layout == "gallery" else f"Is the outlined segment {name}?"


class Mode:
    """Made each time the page is drawn. ``contents`` has the digests of the only files that it will show."""

    def __init__(self, species: Species, settings: CutSettings, contents: Mapping[str, str], **scene: object) -> None:
        self.species = species
        self.settings = settings
        self.contents = contents
        self.view = VIEWS[settings.medium]
        self._who = reviewer()
        saved = species.project.settings
        self._in_place = species.project.reads_in_place
        self.scene: Json = {
            "scope": acts.scope_of(species),
            "view": self.view.script,
            "canFind": self.view.has_pictures,
            "preferences": {"speed": saved.review_speed, "context": saved.review_context},
            **scene,
        }
        self.servers: dict[str, Callable[[Json], Json]] = {}
        self._finish: Callable[[], object] = lambda: None

    def then(self, finish: Callable[[], object]) -> Mode:
        """After its last item, ``finish`` is called and the page is drawn anew."""
        self.scene["endsPage"] = True
        self._finish = finish
        return self

    @property
    def paths(self) -> Mapping[str, Path]:
        raise NotImplementedError

    def path(self, name: str) -> Path:
        if (path := self.paths.get(name)) is None:
            raise InputError("It has been removed or replaced since it was cut. Put it back, or train again.")
        return check_readable(path) if self._in_place else path

    def serve(self, want: Json) -> Json:
        if "file" in want and want["file"] not in self.contents:
            raise InputError("It is no longer one of the project's files.")
        if server := self.servers.get(want["what"]):
            return server(want)
        return self.view.piece(partial(self.path, want["file"]), want, self.settings)

    def show_other_species(self) -> None:
        others = OtherSpecies(self.species, self.settings.medium, self.contents)
        self.scene["others"] = others.listed
        self.servers["others"] = others.serve

    def described(self, name: str, extent: Array | tuple[float, float] | None) -> Json:
        return {"name": name, "content": self.contents[name], **self.view.describe(extent, self.settings)}

    def said_by(self, verdict: Verdict | MeasuringAnswer) -> Json:
        return {"note": verdict.note, "who": "" if verdict.who == self._who else verdict.who}

    def stretch_reader(self, files: FileIndex) -> Callable[[str, float, float, float], Json]:
        """Gives a stretch of a file with this sample rate, and its answer. In place of a number, it has its times."""
        said = latest_by_stretch(self.species.project.ledger.verdicts(self.species.id), files)

        def read(name: str, rate: float, start: float, end: float) -> Json:
            verdict = said.get((name, start, end))
            box = verdict.place.box if verdict else [start, end, 0, rate / 2]
            stretch = {"number": f"{start} {end}", "isStretch": True, "box": box, "answer": UNKNOWN}
            return stretch | (self.said_by(verdict) | {"answer": verdict.answer} if verdict else {})

        return read

    def save(self, scope: str, act: Json) -> None:
        acts.save_act(scope, act, self._who)

    def refusal_of(self, act: Json) -> str | None:
        return acts.refusals.get(act.get("batch", ""))

    def obey(self, command: Json) -> None:
        match command["name"]:
            case "find":
                name = command["file"]
                if name not in self.contents:
                    raise InputError(f"'{name}' is no longer one of the project's files.")
                _, rate = self.view.extent_of(partial(self.path, name), self.settings) or (None, None)
                find_like(self.species, FileRef(name, self.contents[name]), command["place"], rate, self._who)
                order = {} if teaching_left(self.species) else {"order": "teach"}
                st.switch_page(REVIEW, query_params={"view": "gallery", **order})
            case "train":
                st.switch_page(TRAIN)
            case "finished":
                self._finish()
                st.rerun()


class CutMode(Mode):
    """For files that a job has cut into segments."""

    def __init__(self, species: Species, cut: Run, **scene: object) -> None:
        super().__init__(species, cut.saved.extractor.settings, cut.contents, **scene)
        self.cut = cut
        self.numbers = {name: file for file, name in enumerate(cut.segments.names)}
        self.servers["regions"] = lambda want: self.view.regions(self.one(want["file"]), want)

    @cached_property
    def paths(self) -> Mapping[str, Path]:
        return self.cut.source(check_files(self.species.project)).paths

    def number_of(self, name: str) -> int:
        if name not in self.numbers:
            raise InputError("It is not among the files that were last cut into segments.")
        return self.numbers[name]

    def one(self, name: str) -> Segments:
        return self.cut.segments.of_file(self.number_of(name))

    def described_cut(self, one: Segments) -> Json:
        return self.described(one.names[0], one.extents[0]) | ({"cut": self.scene["id"]} if one.regions else {})

    def said_reader(self) -> Callable[[Segments, Array], list[Json]]:
        """Gives some segments of one file, with their answers as they stand now."""
        project = self.species.project
        files = self.cut.files(project)
        by_file: dict[str | None, list] = {}
        for verdict in project.ledger.verdicts(self.species.id):
            by_file.setdefault(files.find(verdict.file), []).append(verdict)

        def read(one: Segments, numbers: Array) -> list[Json]:
            own = by_file.get(one.names[0], [])
            answers = answer_segments(one, files, own).answers
            latest = latest_by_segment(one, files, own)
            said = {number: self.said_by(each) for number, each in latest.items()}
            return [
                {"number": number, "box": one.boxes[number].tolist(), "answer": int(answers[number])}
                | said.get(number, {})
                for number in np.asarray(numbers).tolist()
            ]

        return read
