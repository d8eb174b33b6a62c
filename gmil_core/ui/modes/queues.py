"""The modes for a queue of segments or events, one at a time or as a gallery."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import count_of
from gmil_core.labels.local_labels import Place
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.events import Events
from gmil_core.project.models.runs import Run
from gmil_core.project.models.staleness import CUT, FILES
from gmil_core.project.species import Species
from gmil_core.project.store.fingerprints import fingerprint
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.mode import CutMode


@dataclass(frozen=True)
class Queue:
    """With ``groups``, which are by file, a yes settles its group. Any ``stretches``, by file, come before the rows."""

    rows: Array
    annotation: Annotation
    events: Events | None = None
    site_days: SiteDays | None = None
    groups: Array | None = None
    stretches: Sequence[tuple[str, Place]] = ()

    def __len__(self) -> int:
        return len(self.stretches) + len(self.rows)


def label_in_words(annotation: Annotation, name: str) -> str:
    label = annotation.file_labels.get(name)
    return f"file labelled {label.spelled_out}" if label else "file not labelled"


class ItemsMode(CutMode):
    def __init__(self, species: Species, cut: Run, **scene: object) -> None:
        super().__init__(species, cut, **scene)
        # Undo brings an item back, so its history must be of segments that were cut this way.
        self.scene["history"] = f"queue/{fingerprint([cut.inputs.get(FILES), cut.inputs.get(CUT)])}"
        self.show_other_species()
        self.servers["answers"] = self._answers

    def _answers(self, want: Json) -> Json:
        read = self.said_reader()
        make = self.stretch_maker()

        def said(name: str, numbers: list) -> list[Json] | None:
            if name not in self.numbers:
                return None
            if isinstance(numbers[0], str):
                return list(make(name, tuple(map(float, numbers[0].split())), [])["segments"])
            return read(self.one(name), np.array(numbers))

        return {"segments": [said(*each) for each in want["of"]]}

    def stretch_maker(self) -> Callable[[str, Place, list[str]], Json]:
        """Gives an item for a stretch of a recording, with words about it."""
        read = self.stretch_reader(self.cut.files(self.species.project))

        def make(name: str, place: Place, about: list[str]) -> Json:
            extent = self.cut.segments.extents[self.number_of(name)]
            file = self.described(name, extent)
            stretch = read(name, float(extent[1]), place[0], place[1])
            box = [*place, *file["band"]]
            return {"file": file, "segments": [stretch], "box": box, "example": place, "about": about}

        return make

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


class QueueMode(ItemsMode):
    def __init__(self, species: Species, run: Run, queue: Queue, **scene: object) -> None:
        super().__init__(species, run, **scene)
        self.queue = queue
        self.servers["items"] = self._items

    def _about(self, row: int, file: int, size: int) -> list[str]:
        annotation = self.queue.annotation
        about = [count_of(size, "segment") if size > 1 else f"segment {row - self.cut.segments.offsets[file]}"]
        if site_days := self.queue.site_days:
            about.append(site_days.in_words(file))
        about.append(label_in_words(annotation, annotation.segments.names[file]))
        about.append(f"score {annotation.posterior[row]:.2f}")
        return about

    def _items(self, want: Json) -> Json:
        queue = self.queue
        make = self.item_maker()
        make_stretch = self.stretch_maker()
        items = [
            make_stretch(name, place, [label_in_words(queue.annotation, name)])
            for name, place in queue.stretches[want["start"] :][: want["count"]]
        ]
        for row in queue.rows[max(0, want["start"] - len(queue.stretches)) :][: want["count"] - len(items)]:
            file = self.cut.segments.file_of(row)
            rows = queue.events.rows_with(row) if queue.events else np.array([row])
            group = None if queue.groups is None else int(queue.groups[file])
            items.append(make(rows, self._about(row, file, len(rows))) | {"group": group})
        return {"items": items, "remaining": len(queue) - want["start"] - len(items)}
