"""Reading photos upright and at a working size."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.photo.deep_pictures import (
    NO_DATA_TAG,
    as_colours,
    as_three_bands,
    multi_band_size,
    read_bands,
    too_large,
)

WORKING_SIDE = 640
OPAQUE = 128
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height


@dataclass(frozen=True)
class Photo:
    """RGB pixels at a reduced size, and the upright photo's full ``size`` as (width, height).

    ``ground`` is False in transparent and no-data pixels, which are white.
    """

    pixels: Array
    size: tuple[int, int]
    ground: Array


def _by_its_own_maximum(image: Image.Image) -> Image.Image:
    """How the first version of the features scales values, which saved models depend on."""
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        white = (
            65535
            if image.mode.startswith("I;16")
            else next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
        )
        image = Image.fromarray(np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8))
    return image


@contextmanager
def opened_photo(path: Path) -> Iterator[Image.Image]:
    """Only the header has been read. What goes wrong in the block is explained too."""
    if path.stat().st_size == 0:
        raise UnusableFileError("The file is empty (0 bytes).")
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit applies
    try:
        with path.open("rb") as stream, Image.open(stream, formats=FORMATS) as opened:
            if opened.width * opened.height > limits.IMAGE_PIXELS:
                raise too_large()
            yield opened
    except UnusableFileError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except Image.UnidentifiedImageError as error:
        raise UnusableFileError("It is not a picture in a format that can be read. Save it as JPEG or PNG.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnusableFileError(f"The picture is cut off or damaged ({error}). Copy it again.") from error


def stored_layout(path: Path) -> tuple[int, int, int] | None:
    """The EXIF orientation, and the width and height before it is applied. None for an unusable file."""
    with suppress(UnusableFileError, OSError):
        return _layout(path)
    return None


def _layout(path: Path) -> tuple[int, int, int]:
    if size := multi_band_size(path):
        return 1, *size
    with opened_photo(path) as opened:  # Pillow gives a TIFF's size upright already
        return 1 if opened.format == "TIFF" else opened.getexif().get(ExifTags.Base.Orientation, 1), *opened.size


def upright_size(path: Path) -> tuple[int, int]:
    orientation, width, height = _layout(path)
    return (height, width) if orientation in QUARTER_TURNS else (width, height)


def deep_values(path: Path) -> Array | None:
    """As ``as_three_bands`` gives them. None for an ordinary picture."""
    if multi_band_size(path):
        return read_bands(path)
    with opened_photo(path) as opened:
        if not (opened.mode.startswith("I") or opened.mode == "F"):
            return None
        no_data = opened.getexif().get(NO_DATA_TAG)
        return as_three_bands(np.asarray(ImageOps.exif_transpose(opened))[..., None], no_data)


def read_photo(
    path: Path, side: int = WORKING_SIDE, ends: Array | None = None, *, first_version: bool = False
) -> Photo:
    """``ends`` are the values that become black and white in a deep picture."""
    size = upright_size(path)
    if not first_version and (values := deep_values(path)) is not None:
        image = Image.fromarray(as_colours(values, ends))
    else:
        with opened_photo(path) as opened:
            opened.draft(None, (side, side))  # lets a JPEG decode straight to a smaller size
            image = _by_its_own_maximum(ImageOps.exif_transpose(opened))
    alpha = Image.new("L", (1, 1), 255)
    if image.has_transparency_data:
        alpha = (image := image.convert("RGBA")).getchannel("A")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    (image := image.convert("RGB")).thumbnail((side, side), Image.Resampling.LANCZOS)
    ground = np.asarray(alpha.resize(image.size, Image.Resampling.BOX)) >= (0 if first_version else OPAQUE)
    if not ground.any():
        raise UnusableFileError("Every pixel is transparent or has no data.")
    if not (pixels := np.asarray(image)).any() and ends is None:
        raise UnusableFileError("Every pixel is black. Check the camera.")
    return Photo(pixels, size, ground)
