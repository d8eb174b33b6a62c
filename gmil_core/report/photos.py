"""A photo, or the part of it around a place, for the report."""

from __future__ import annotations

import io
from pathlib import Path

from PIL import Image, ImageDraw

from gmil_core.media.photo.mosaics import picture_around
from gmil_core.plots.style import ORANGE

RING = 0.02  # of the picture's longer side


def photo_picture(path: Path, box: tuple[float, ...]) -> bytes:
    """The ``box`` is a point, or a left, top, width and height."""
    pixels, shown = picture_around(path, box)
    picture = Image.fromarray(pixels).convert("RGB")
    if box:
        within = (box[0] - shown[0], box[1] - shown[1], *box[2:])
        x, y, *size = (each * picture.width / shown[2] for each in within)
        ring = RING * max(picture.size)
        corners = (x, y, x + size[0], y + size[1]) if size else (x - ring, y - ring, x + ring, y + ring)
        ImageDraw.Draw(picture).rectangle(corners, outline=ORANGE, width=3)
    picture.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return buffer.getvalue()
