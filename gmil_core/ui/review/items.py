"""The cards that the review bench shows, prepared ahead of need."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from gmil_core.media.source import Source
from gmil_core.project.runs import Run
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.view import Card, Viewing, path_in

KEPT = 40

_preparing = ThreadPoolExecutor(1, "review")


@dataclass
class Items:
    run: Run
    source: Source
    _made: dict[tuple[int, Viewing], Future[Card]] = field(default_factory=dict)

    def _make(self, row: int, viewing: Viewing) -> Card:
        segments = self.run.segments
        file = segments.file_of(row)
        return VIEWS[segments.medium].card(
            partial(path_in, self.source, segments.names[file]),
            segments.of_file(file),
            row - int(segments.offsets[file]),
            self.run.saved.extractor.settings,
            viewing,
        )

    def prepare(self, row: int, viewing: Viewing) -> Future[Card]:
        if (key := (row, viewing)) not in self._made:
            self._made[key] = _preparing.submit(self._make, row, viewing)
            if len(self._made) > KEPT:
                del self._made[next(iter(self._made))]
        return self._made[key]
