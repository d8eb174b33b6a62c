"""Reading photos upright and at a working size."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError

WORKING_SIDE = 640
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height


@dataclass(frozen=True)
class Photo:
    """RGB pixels at a reduced size, and the upright photo's full ``size`` as (width, height)."""

    pixels: Array
    size: tuple[int, int]


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        white = (
            65535
            if image.mode.startswith("I;16")
            else next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
        )
        image = Image.fromarray(np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


@contextmanager
def opened_photo(path: Path) -> Iterator[Image.Image]:
    """Only the header has been read. What goes wrong in the block is explained too."""
    if path.stat().st_size == 0:
        raise UnusableFileError("The file is empty (0 bytes).")
    too_large = f"It has more than {limits.IMAGE_PIXELS / 1e6:,.0f} megapixels, the limit. Scale it down or tile it."
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit applies
    try:
        with path.open("rb") as stream, Image.open(stream, formats=FORMATS) as opened:
            if opened.width * opened.height > limits.IMAGE_PIXELS:
                raise UnusableFileError(too_large)
            yield opened
    except UnusableFileError:
        raise
    except Image.DecompressionBombError as error:
        raise UnusableFileError(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise UnusableFileError("It is not a picture in a format that can be read. Save it as JPEG or PNG.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnusableFileError(f"The picture is cut off or damaged ({error}). Copy it again.") from error


def read_photo(path: Path, side: int = WORKING_SIDE) -> Photo:
    with opened_photo(path) as opened:
        width, height = opened.size
        if opened.format != "TIFF" and opened.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
            width, height = height, width  # Pillow gives a TIFF's size upright already
        opened.draft(None, (side, side))  # lets a JPEG decode straight to a smaller size
        image = _as_rgb(ImageOps.exif_transpose(opened))
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    if not (pixels := np.asarray(image)).any():
        raise UnusableFileError("Every pixel is black. Check the camera.")
    return Photo(pixels, (width, height))
