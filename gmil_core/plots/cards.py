"""One segment within its context, as a plain picture: a chart takes too long to draw for quick checking."""

from __future__ import annotations

import base64
import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gmil_core.bags import Array
from gmil_core.media.audio.listening import Spectrogram
from gmil_core.plots.style import INK, VERMILION

LEFT = 52
BOTTOM = 42
TOP = 8
RIGHT = 14


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(14)


def _ticks(first: float, last: float, most: int) -> Array:
    power = 10 ** np.floor(np.log10(abs(last - first) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if abs(last - first) / (power * factor) <= most)
    return np.arange(np.ceil(min(first, last) / step - 1e-9), np.floor(max(first, last) / step + 1e-9) + 1) * step


class Card:
    """A picture with axes. ``across`` runs left to right and ``down`` top to bottom, in the axes' units."""

    def __init__(
        self, picture: Image.Image, across: tuple[float, float], down: tuple[float, float], titles: tuple[str, str]
    ) -> None:
        (self._width, self._height) = picture.size
        self._across = across
        self._down = down
        self._image = Image.new("RGB", (LEFT + self._width + RIGHT, TOP + self._height + BOTTOM), "white")
        self._image.paste(picture, (LEFT, TOP))
        draw = ImageDraw.Draw(self._image)
        floor = TOP + self._height
        draw.rectangle((LEFT, TOP, LEFT + self._width, floor), outline=INK)
        for tick in _ticks(*across, max(3, self._width // 90)):
            draw.line((x := self._x(tick), floor, x, floor + 4), INK)
            draw.text((x, floor + 6), f"{tick + 0:.7g}", INK, _font(), anchor="ma")
        for tick in _ticks(*down, max(3, self._height // 45)):
            draw.line((LEFT - 4, y := self._y(tick), LEFT, y), INK)
            draw.text((LEFT - 7, y), f"{tick + 0:.6g}", INK, _font(), anchor="rm")
        draw.text((LEFT + self._width / 2, floor + 24), titles[0], INK, _font(), anchor="ma")
        side = Image.new("RGB", (self._height, 17), "white")
        ImageDraw.Draw(side).text((self._height / 2, 0), titles[1], INK, _font(), anchor="ma")
        self._image.paste(side.rotate(90, expand=True), (0, TOP))

    def _x(self, value: float) -> float:
        return LEFT + self._width * float(
            np.clip((value - self._across[0]) / (self._across[1] - self._across[0]), 0, 1)
        )

    def _y(self, value: float) -> float:
        return TOP + self._height * float(np.clip((value - self._down[0]) / (self._down[1] - self._down[0]), 0, 1))

    def frame(self, left: float, right: float, top: float, bottom: float) -> Card:
        corners = (self._x(left) - 2, self._y(top) - 2, self._x(right) + 2, self._y(bottom) + 2)
        ImageDraw.Draw(self._image).rectangle(corners, outline=VERMILION, width=3)
        return self

    def data_uri(self) -> str:
        buffer = io.BytesIO()
        self._image.save(buffer, "JPEG", quality=80)
        return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def sound_card(picture: Spectrogram, box: Array, size: tuple[int, int]) -> str:
    image = Image.fromarray(picture.pixels).resize(size, Image.Resampling.BILINEAR)
    card = Card(
        image,
        (picture.start_s, picture.end_s),
        (picture.high_hz / 1000, picture.low_hz / 1000),
        ("Time (s)", "Frequency (kHz)"),
    )
    return card.frame(box[0], box[1], box[3] / 1000, box[2] / 1000).data_uri()


def photo_card(pixels: Array, inside: Array, full_size: tuple[int, int], context: float, size: tuple[int, int]) -> str:
    """The segment outlined, with ``context`` times its own size around it."""
    from gmil_core.plots.photos import outline

    (height, width) = inside.shape
    (rows, columns) = np.nonzero(inside)
    reach = (0.5 + context) * max(np.ptp(rows) + 1, np.ptp(columns) + 1)
    half = np.minimum([reach * size[0] / size[1], reach], [width / 2, height / 2])
    centre = np.clip(
        [(columns.min() + columns.max() + 1) / 2, (rows.min() + rows.max() + 1) / 2], half, [width, height] - half
    )
    view = np.concatenate([centre - half, centre + half])
    shown = tuple(np.maximum(2 * half * min(size / (2 * half)), 1).astype(int).tolist())
    zoom = pixels.shape[1] / width, pixels.shape[0] / height
    crop = np.array(
        Image.fromarray(pixels).resize(
            shown, Image.Resampling.BICUBIC, tuple(np.minimum(view * np.tile(zoom, 2), np.tile(pixels.shape[1::-1], 2)))
        )
    )
    mask = np.asarray(Image.fromarray(inside).resize(shown, Image.Resampling.NEAREST, tuple(view)))
    outline(crop, mask, "white", 4)
    outline(crop, mask, VERMILION, 2)
    left, top, right, bottom = view * full_size[0] / width
    return Card(Image.fromarray(crop), (left, right), (top, bottom), ("x (pixels)", "y (pixels)")).data_uri()
