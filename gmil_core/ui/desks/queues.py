"""The desks for a queue of segments or events, one at a time or as a gallery."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import count_of
from gmil_core.labels.statements import FileRef
from gmil_core.media.segments import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.events import Events
from gmil_core.pipeline.site_days import SiteDays
from gmil_core.project.finding import Finder, chosen_example
from gmil_core.project.fingerprints import fingerprint
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.project.staleness import CUT, FILES
from gmil_core.ui.desks.desk import CutDesk
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.widgets import kept

UPLOADED = "/example"  # no file of a project has such a name


@dataclass(frozen=True)
class Queue:
    """With ``visits``, a yes settles its site and day."""

    rows: Array
    annotation: Annotation
    events: Events | None = None
    visits: SiteDays | None = None


class ItemsDesk(CutDesk):
    def __init__(self, species: Species, cut: Run | Finder, **scene: object) -> None:
        super().__init__(species, cut, **scene)
        # Undo brings an item back, so its history must be of segments that were cut this way.
        made_from = [cut.inputs.get(FILES), cut.inputs.get(CUT)]
        self.scene["history"] = f"{type(self).__name__}/{fingerprint(made_from)}"
        self.servers["answers"] = self._answers

    def _answers(self, want: Json) -> Json:
        read = self.said_reader()
        return {"segments": [read(self.one(name), numbers) for name, numbers in want["of"]]}

    def item_maker(self) -> Callable[[Array, list[str]], Json]:
        """Gives an item for some rows of one file, with words about it."""
        segments = self.cut.segments
        read = self.said_reader()

        def make(rows: Array, about: list[str]) -> Json:
            file = segments.file_of(rows[0])
            one = segments.of_file(file)
            numbers = rows - segments.offsets[file]
            return {
                "file": self.described_cut(one),
                "segments": read(one, numbers),
                "box": self.view.box_around(one.boxes[numbers]),
                "example": self.view.example_in(one, numbers),
                "about": about,
            }

        return make


class QueueDesk(ItemsDesk):
    def __init__(self, species: Species, run: Run, queue: Queue, **scene: object) -> None:
        super().__init__(species, run, **scene)
        self.queue = queue
        self.show_other_species()
        self.servers["items"] = self._items

    def _about(self, row: int, file: int, size: int) -> list[str]:
        annotation = self.queue.annotation
        about = [count_of(size, "segment") if size > 1 else f"segment {row - self.cut.segments.offsets[file]}"]
        if visits := self.queue.visits:
            about.append(visits.in_words(file))
        label = annotation.file_labels.get(annotation.segments.names[file])
        about.append(f"file labelled {label.spelled_out}" if label else "file not labelled")
        about.append(f"posterior {annotation.posterior[row]:.2f}")
        return about

    def _items(self, want: Json) -> Json:
        queue = self.queue
        make = self.item_maker()
        items = []
        for row in queue.rows[want["start"] :][: want["count"]]:
            file = self.cut.segments.file_of(row)
            rows = queue.events.rows_with(row) if queue.events else np.array([row])
            group = int(queue.visits.visit_numbers[file]) if queue.visits else None
            items.append(make(rows, self._about(row, file, len(rows))) | {"group": group})
        return {"items": items, "remaining": len(queue.rows) - want["start"] - len(items)}


class FindDesk(ItemsDesk):
    """Each page is chosen when the one before it has been saved."""

    def __init__(self, species: Species, finder: Finder, **scene: object) -> None:
        self.example = chosen_example(species)
        super().__init__(species, finder, desk="gallery", adapts=True, hasExample=bool(self.example), **scene)
        self.finder = finder
        self.show_other_species()
        self.servers |= {"items": self._items, "example": self._example}
        if self.example and self.example.uploaded:
            self.contents = {**self.contents, UPLOADED: self.example.content}

    def path(self, name: str) -> Path:
        if name == UPLOADED and self.example:
            return self.example.uploaded_path(self.species.project)
        return super().path(name)

    def one(self, name: str) -> Segments:
        if name == UPLOADED:
            return kept(
                "example", self.scene["id"], lambda: self.view.preview(name, self.path(name), self.settings)
            ).segments
        return super().one(name)

    def _example(self, want: Json) -> Json:
        """As an item that is only to be looked at."""
        if not (example := self.example):
            return {}
        own = self.finder.files(self.species.project).find(FileRef(example.name, example.content))
        one = self.one(UPLOADED if example.uploaded else own or example.name)
        file = self.described_cut(one)
        return {"file": file, **self.view.shown_example(one, file, example.place)}

    def _items(self, want: Json) -> Json:
        finder = self.finder
        if (scores := finder.scores(self.species)) is None:
            return {"items": [], "remaining": 0}
        offered = finder.answers(self.species).answers == UNKNOWN
        offered[[finder.segments.offsets[self.numbers[name]] + number for name, number in want["skipping"]]] = False
        rows = finder.index.best(scores, offered, want["count"])
        make = self.item_maker()
        items = [make(np.array([row]), [f"similarity {scores[row]:.2f}"]) for row in rows]
        return {"items": items, "remaining": int(offered.sum()) - len(items)}
