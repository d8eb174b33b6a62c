"""What the workbench asks of a medium."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from PIL import Image

from gmil_core.bags import Array
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments

Json = dict[str, Any]
FindFile = Callable[[], Path]  # asked only by views that need the file, which may be away


def as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def as_jpeg(pixels: Array) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=85)
    return as_base64(buffer.getvalue())


@dataclass(frozen=True)
class Preview:
    """A file, or its beginning, as some settings would cut it."""

    segments: Segments
    caption: str
    warnings: list[str]


class MediaView:
    """As it stands, it suits a medium that has nothing to show but its segments' numbers."""

    script: ClassVar[str] = "rows"  # its name in bench/workbench.js
    has_pictures: ClassVar[bool] = False
    labelling_title: ClassVar[str] = ""
    amounts_example: ClassVar[str] = "rough counts (1-2, 3-5, 10+)"
    bare_number: ClassVar[str] = "count"

    def extent_of(self, file: FindFile, settings: CutSettings) -> tuple[float, float] | None:
        """Of a file that has not been cut, if the browser needs it."""
        return None

    def describe(self, extent: Array | tuple[float, float] | None, settings: CutSettings) -> Json:
        """What the browser must know of a file before it asks for any piece."""
        return {}

    def piece(self, file: FindFile, want: Json, settings: CutSettings) -> Json:
        """A picture or a stretch of sound."""
        raise NotImplementedError

    def regions(self, one: Segments, want: Json) -> Json:
        """The segments' shapes, where their boxes do not give them."""
        raise NotImplementedError

    def preview(self, name: str, path: Path, settings: CutSettings) -> Preview:
        raise NotImplementedError

    def opened_at(self, described: Json, box: Array | None) -> Json:
        """The description, changed so that the file opens with this box in view."""
        return described

    def in_span(self, one: Segments, span: list[float] | None) -> Array:
        """The numbers of the segments to send."""
        return np.arange(len(one.boxes))

    def overview(self, one: Segments, posterior: Array, marked: Array, answers: Array) -> Json | None:
        """The whole file in brief, where only part of it is sent."""
        return None

    def box_around(self, boxes: Array) -> list[float]:
        """Of one event's segments."""
        return list(boxes[0].tolist())

    def example_in(self, one: Segments, numbers: Array) -> list[float] | None:
        """The place that stands for these segments in a search, unless the browser must find it."""
        return None

    def shown_example(self, one: Segments, described: Json, place: tuple[float, ...]) -> Json:
        """The box to draw for a search's example, and the segments to outline. No place is the whole file."""
        raise NotImplementedError

    def place_in_words(self, place: tuple[float, ...]) -> str:
        return ""
