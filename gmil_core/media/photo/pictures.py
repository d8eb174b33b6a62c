"""Reading photos upright and at a working size."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.photo.deep_pictures import (
    NO_DATA_TAG,
    as_bands,
    as_colours,
    further_bands,
    multi_band_size,
    read_bands,
    too_large,
)

WORKING_SIDE = 640
OPAQUE = 128
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height
# With no coordinates, a picture that names no camera is a mosaic from so many pixels. JPEGs often lose that name.
MOSAIC_FROM_PIXELS = {"TIFF": 25 * 10**6, "PNG": 25 * 10**6, "JPEG": 65 * 10**6}
GEOTIFF_TAGS = (33550, 34264)  # a pixel scale, or a transformation
ALL_BLACK = "Every pixel is black. Check the camera."
NO_GROUND = "Every pixel is transparent or has no data."


@dataclass(frozen=True)
class Photo:
    """RGB pixels at a reduced size, and the upright photo's full ``size`` as (width, height).

    ``ground`` is False in transparent and no-data pixels, which are white. ``further`` has any bands beyond three.
    """

    pixels: Array
    size: tuple[int, int]
    ground: Array
    further: Array


@dataclass(frozen=True)
class PictureHeader:
    """Of a picture in a format that a mosaic may have. Any other has a blank ``format``."""

    format: str = ""
    size: tuple[int, int] = (0, 0)
    has_coordinates: bool = False
    names_camera: bool = False

    @property
    def is_mosaic(self) -> bool:
        largest = limits.IMAGE_PIXELS if self.names_camera else MOSAIC_FROM_PIXELS.get(self.format, 0)
        return self.has_coordinates or self.size[0] * self.size[1] > largest


def _header(path: Path) -> PictureHeader:
    """Each reader has errors of its own for a file that is not its kind. Reading the picture explains a damaged one."""
    with suppress(Exception), tifffile.TiffFile(path) as file:
        page = file.pages.first
        has_coordinates = any(tag in page.tags for tag in GEOTIFF_TAGS)
        size = (int(page.imagewidth), int(page.imagelength))
        return PictureHeader("TIFF", size, has_coordinates, ExifTags.Base.Make in page.tags)
    for reader in (JpegImageFile, PngImageFile):  # unlike Image.open, these take any size
        with suppress(Exception), path.open("rb") as stream, reader(stream) as opened:
            names_camera = "exif" in opened.info and ExifTags.Base.Make in opened.getexif()
            return PictureHeader(str(opened.format), opened.size, names_camera=names_camera)
    return PictureHeader()


def picture_header(path: Path) -> PictureHeader:
    header = _header(path)
    if (pixels := header.size[0] * header.size[1]) > limits.MOSAIC_PIXELS:
        raise UnusableFileError(
            f"It has {pixels / 1e6:,.0f} megapixels, and the limit is {limits.MOSAIC_PIXELS / 1e6:,.0f}. "
            "Split it, or export it with larger pixels."
        )
    return header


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
    warnings.filterwarnings("ignore", "Corrupt EXIF data")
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


def _layout(path: Path, *, as_photo: bool = False) -> tuple[int, int, int]:
    if (header := picture_header(path)).is_mosaic and not as_photo:
        return 1, *header.size
    if size := multi_band_size(path):
        return 1, *size
    with opened_photo(path) as opened:  # Pillow gives a TIFF's size upright already
        return 1 if opened.format == "TIFF" else opened.getexif().get(ExifTags.Base.Orientation, 1), *opened.size


def upright_size(path: Path, *, as_photo: bool = False) -> tuple[int, int]:
    """A mosaic is taken as it is stored."""
    orientation, width, height = _layout(path, as_photo=as_photo)
    return (height, width) if orientation in QUARTER_TURNS else (width, height)


def deep_values(path: Path) -> Array | None:
    """As ``as_bands`` gives them. None for an ordinary picture."""
    if multi_band_size(path):
        return read_bands(path)
    with opened_photo(path) as opened:
        if not (opened.mode.startswith("I") or opened.mode == "F"):
            return None
        no_data = opened.getexif().get(NO_DATA_TAG)
        return as_bands(np.asarray(ImageOps.exif_transpose(opened))[..., None], no_data)


def read_photo(
    path: Path, side: int = WORKING_SIDE, ends: Array | None = None, *, first_version: bool = False
) -> Photo:
    """``ends`` are the values that become black and white in a deep picture."""
    size = upright_size(path, as_photo=True)
    further = np.zeros((0, 0, 0))
    if not first_version and (values := deep_values(path)) is not None:
        image = Image.fromarray(as_colours(values, ends))
        further = further_bands(values, ends)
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
        raise UnusableFileError(NO_GROUND)
    if not (pixels := np.asarray(image)).any() and ends is None:
        raise UnusableFileError(ALL_BLACK)
    bands = [Image.fromarray(band).resize(image.size, Image.Resampling.BOX) for band in np.moveaxis(further, 2, 0)]
    return Photo(pixels, size, ground, np.dstack([np.zeros((*ground.shape, 0), np.float32), *map(np.asarray, bands)]))
