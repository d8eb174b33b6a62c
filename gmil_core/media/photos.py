"""Reading photos upright and at a working size, and cutting them into superpixels or a grid."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps
from scipy import ndimage
from skimage.segmentation import slic

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.settings import CutSettings

WORKING_SIDE = 640
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height
COMPACTNESS = 12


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


def read_photo(path: Path, side: int = WORKING_SIDE) -> Photo:
    if path.stat().st_size == 0:
        raise UnusableFileError("The file is empty (0 bytes).")
    too_large = f"It has more than {limits.IMAGE_PIXELS / 1e6:,.0f} megapixels, the limit. Scale it down or tile it."
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit applies
    try:
        with path.open("rb") as stream, Image.open(stream, formats=FORMATS) as opened:
            width, height = opened.size
            if width * height > limits.IMAGE_PIXELS:
                raise UnusableFileError(too_large)
            if opened.format != "TIFF" and opened.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
                width, height = height, width  # Pillow gives a TIFF's size upright already
            opened.draft(None, (side, side))  # lets a JPEG decode straight to a smaller size
            image = _as_rgb(ImageOps.exif_transpose(opened))
    except UnusableFileError:
        raise
    except Image.DecompressionBombError as error:
        raise UnusableFileError(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise UnusableFileError("It is not a picture in a format that can be read. Save it as JPEG or PNG.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnusableFileError(f"The picture is cut off or damaged ({error}). Copy it again.") from error
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    if not (pixels := np.asarray(image)).any():
        raise UnusableFileError("Every pixel is black. Check the camera.")
    return Photo(pixels, (width, height))


def cut_photo(pixels: Array, settings: CutSettings) -> Array:
    """Each working pixel's segment number, counted from 0."""
    height, width = pixels.shape[:2]
    if settings.segments == "superpixels" and min(height, width) >= 8:
        regions = slic(pixels, settings.pieces, COMPACTNESS, sigma=0.8, start_label=0)
        return np.unique(regions, return_inverse=True)[1].reshape(height, width).astype(np.uint16)
    rows = int(np.clip(round(np.sqrt(settings.pieces * height / width)), 1, height))
    columns = int(np.clip(round(settings.pieces / rows), 1, width))
    return ((np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width).astype(
        np.uint16
    )


def _edges(working: int, full: int) -> Array:
    """The first full-size pixel of each working pixel, and the end."""
    return np.round(np.arange(working + 1) * full / working).astype(int)


def at_full_size(values: Array, size: tuple[int, int]) -> Array:
    rows, columns = (np.diff(_edges(working, full)) for working, full in zip(values.shape, size[::-1], strict=True))
    return np.repeat(np.repeat(values, columns, axis=1), rows, axis=0)


def region_places(regions: Array, size: tuple[int, int]) -> Array:
    """Each segment's x, y, width, height and area, in pixels of the upright photo at full size."""
    rows, columns = _edges(regions.shape[0], size[1]), _edges(regions.shape[1], size[0])
    boxes = [
        (columns[x.start], rows[y.start], columns[x.stop] - columns[x.start], rows[y.stop] - rows[y.start])
        for y, x in ndimage.find_objects(regions.astype(np.int32) + 1)
    ]
    areas = np.bincount(regions.ravel(), np.outer(np.diff(rows), np.diff(columns)).ravel())
    return np.column_stack([boxes, areas]).astype(float)


def pack_regions(regions: Array) -> Array:
    """As the bytes of a PNG: a few kilobytes, so that every photo's can be kept."""
    buffer = io.BytesIO()
    Image.fromarray(regions).save(buffer, "PNG")
    return np.frombuffer(buffer.getvalue(), np.uint8)


def unpack_regions(packed: Array) -> Array:
    return np.asarray(Image.open(io.BytesIO(packed.tobytes()), formats=["PNG"]))


def mask_png(regions: Array, marked: Array, size: tuple[int, int]) -> bytes:
    """255 where the segment is marked, else 0, at the photo's full size."""
    buffer = io.BytesIO()
    Image.fromarray(at_full_size((255 * marked).astype(np.uint8)[regions], size)).save(buffer, "PNG")
    return buffer.getvalue()
