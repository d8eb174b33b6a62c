"""Pictures whose values are no 8-bit colours: 16-bit, floating-point, thermal and multi-band ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import tifffile

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError

NO_DATA_TAG = 42113  # GDAL's
ENDS = (0.1, 99.9)  # percentiles, so that no stray pixel sets the scale
VALUES_SAMPLED = 20_000
MOST_BANDS = 12  # more are averaged with their neighbours
WHITE_16_BIT = 65_535
ALPHA = (tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNASSALPHA)


def _is_multi_band(page: tifffile.TiffPage) -> bool:
    bands = page.samplesperpixel - sum(extra in ALPHA for extra in page.extrasamples)
    return bands > 1 and (page.bitspersample > 8 or page.photometric == tifffile.PHOTOMETRIC.MINISBLACK or bands > 4)


def multi_band_size(path: Path) -> tuple[int, int] | None:
    """Width and height, if it is a TIFF that Pillow would refuse or would reduce to 8 bits."""
    with suppress(tifffile.TiffFileError, IndexError), tifffile.TiffFile(path) as file:
        page = file.pages.first
        if _is_multi_band(page) or page.bitspersample == 64:
            if page.imagewidth * page.imagelength > limits.IMAGE_PIXELS:
                raise too_large()
            return page.imagewidth, page.imagelength
    return None


def too_large() -> UnusableFileError:
    return UnusableFileError(
        f"It has more than {limits.IMAGE_PIXELS / 1e6:,.0f} megapixels, the limit. Scale it down or tile it."
    )


def as_bands(values: Array, no_data: str | None, shown: Array | bool = True) -> Array:
    """From (rows, columns, bands), with NaN where there is no data, and with at least three bands."""
    values = values.astype(np.float32)
    with suppress(TypeError, ValueError):
        shown = shown & (values != np.float32(no_data.strip("\0 ") if no_data else "nan")).any(axis=2)
    values[~(shown & np.isfinite(values).all(axis=2))] = np.nan
    if (count := values.shape[2]) > MOST_BANDS:
        return np.dstack([group.mean(axis=2) for group in np.array_split(values, MOST_BANDS, axis=2)])
    return values if count >= 3 else values[..., [0, count - 1, count - 1]]


def read_bands(path: Path) -> Array:
    try:
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            values = (
                np.moveaxis(page.asarray(), page.axes.index("S"), 2) if "S" in page.axes else page.asarray()[..., None]
            )
            no_data = page.tags.valueof(NO_DATA_TAG)
    except Exception as error:  # each codec has errors of its own
        raise UnusableFileError(f"The picture is cut off or damaged ({error}). Copy it again.") from error
    if page.extrasamples and page.extrasamples[-1] in ALPHA:
        return as_bands(values[..., :-1], no_data, values[..., -1] > 0)
    return as_bands(values, no_data)


def value_range(pictures: Iterable[Array | None]) -> Array | None:
    """For each band, the values that become black and white. None stands for an ordinary picture, with three."""
    samples = defaultdict[int, list[Array]](list)
    for each in pictures:
        pixels = np.zeros((0, 3)) if each is None else each.reshape(-1, each.shape[2])
        samples[pixels.shape[1]].append(pixels[:: len(pixels) // VALUES_SAMPLED + 1].copy())
    sampled = np.concatenate(max(samples.values(), key=len, default=[np.zeros((0, 3))]))
    if not np.isfinite(sampled).any():
        return None
    low, high = ends = np.nanpercentile(sampled, ENDS, axis=0)
    is_a_photograph = low.min() >= 0 and high.max() <= WHITE_16_BIT and (high - low).min() > WHITE_16_BIT / 4
    return np.outer([0.0, WHITE_16_BIT], np.ones(len(low))) if is_a_photograph else ends


def band_count(ends: Array | None) -> int:
    return 3 if ends is None else int(ends.shape[1])


def check_bands(own: int, usual: int) -> None:
    if own != usual:
        mine, others = (f"{count} bands" if count > 3 else "3 bands or fewer" for count in (own, usual))
        raise UnusableFileError(f"It has {mine}, and the pictures to learn from have {others}. Work on it separately.")


def _scaled(values: Array, ends: Array | None) -> Array:
    """From 0 to 1. With no ``ends``, the picture sets its own scale."""
    ends = value_range([values]) if ends is None else ends
    check_bands(values.shape[2], values.shape[2] if ends is None else band_count(ends))
    low, high = np.array([0, 1] if ends is None else ends, np.float32)
    return np.clip(np.nan_to_num(values - low) / np.maximum(high - low, 1e-30), 0, 1)


def as_colours(values: Array, ends: Array | None) -> Array:
    """RGBA, from the first three bands."""
    colours = 255 * _scaled(values, ends)[..., :3] + 0.5
    return np.dstack([colours, np.uint8(255) * np.isfinite(values[..., 0])]).astype(np.uint8)


def further_bands(values: Array, ends: Array | None) -> Array:
    """Those beyond the third, from 0 to 100 as lightness is."""
    return 100 * _scaled(values, ends)[..., 3:] if values.shape[2] > 3 else values[..., 3:]
