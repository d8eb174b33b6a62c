"""What the review bench shows and plays for one segment, prepared ahead of need."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from gmil_core.media.audio import Recording
from gmil_core.media.listening import natural_speed, playable, spectrogram
from gmil_core.plots.cards import photo_card, sound_card
from gmil_core.project.runs import Run
from gmil_core.ui.viewer import path_in, photo_at
from gmil_core.workflows.source import Source

LARGE, SMALL = (760, 300), (300, 160)
KEPT = 40

_preparing = ThreadPoolExecutor(1, "review")


@dataclass(frozen=True)
class Item:
    """``picture`` is a data URI, which shows without a second request. A table's rows have neither it nor sound."""

    picture: str | None = None
    sound: bytes | None = None


@dataclass(frozen=True)
class Viewing:
    """``context`` is seconds either side, or for a photo, segment widths."""

    context: float = 1.0
    speed: float = 1.0
    size: tuple[int, int] = LARGE


@lru_cache(maxsize=8)
def _recording(path: Path, channel: int, modified_ns: int) -> Recording:
    return Recording(path, channel)


@dataclass
class Items:
    run: Run
    source: Source
    _made: dict[tuple[int, Viewing], Future[Item]] = field(default_factory=dict)

    def file_of(self, row: int) -> int:
        return int(np.searchsorted(self.run.layout.offsets, row, side="right")) - 1

    def _make(self, row: int, viewing: Viewing) -> Item:
        layout, settings, file = self.run.layout, self.run.saved.describer.settings, self.file_of(row)
        if layout.medium == "table":
            return Item()
        path, box = path_in(self.source, layout.names[file]), layout.boxes[row]
        if layout.medium == "photo":
            from gmil_core.media.photos import unpack_regions

            photo, inside = photo_at(path), unpack_regions(layout.regions[file]) == row - layout.offsets[file]
            return Item(
                photo_card(
                    photo.pixels, inside, photo.size, viewing.context, (viewing.size[0], int(1.2 * viewing.size[1]))
                )
            )
        recording, natural = _recording(path, settings.channel, path.stat().st_mtime_ns), natural_speed(settings.band)
        span = max(0.0, box[0] - viewing.context * natural), box[1] + viewing.context * natural
        picture = sound_card(spectrogram(recording, *span, settings.band, viewing.size[0]), box, viewing.size)
        return Item(picture, playable(recording, *span, (box[2], box[3]), viewing.speed * natural))

    def prepare(self, row: int, viewing: Viewing) -> Future[Item]:
        if (key := (row, viewing)) not in self._made:
            self._made[key] = _preparing.submit(self._make, row, viewing)
            if len(self._made) > KEPT:
                del self._made[next(iter(self._made))]
        return self._made[key]
