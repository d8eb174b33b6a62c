"""A photo with its segments outlined, tinted by posterior, and clickable."""

from __future__ import annotations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image, ImageColor
from scipy import ndimage
from skimage.segmentation import find_boundaries

from gmil_core.bags import Array
from gmil_core.media.photo.pictures import Photo
from gmil_core.plots.segments import clickable
from gmil_core.plots.style import PHOTO_RGB, YELLOW, add_picture, colour_bar, new_figure, scale_rgb

DISPLAY_SIDE = 960
CLICK_TARGETS = 2500


def enlarged(photo: Photo, regions: Array, side: int = DISPLAY_SIDE) -> tuple[Array, Array]:
    """The pixels and their segment numbers at one size, large enough for fine outlines."""
    size = tuple(max(1, round(length * side / max(photo.size))) for length in photo.size)
    pixels = Image.fromarray(photo.pixels).resize(size, Image.Resampling.BICUBIC)  # type: ignore[arg-type]
    return np.array(pixels, dtype=float), np.asarray(
        Image.fromarray(regions).resize(pixels.size, Image.Resampling.NEAREST)
    )


def outline(pixels: Array, inside: Array, colour: str, width: int) -> None:
    pixels[inside & ~ndimage.binary_erosion(inside, iterations=width)] = ImageColor.getrgb(colour)


def _figure(photo: Photo, pixels: Array, regions: Array, height: int) -> go.Figure:
    edges = find_boundaries(regions, mode="inner") & (np.indices(regions.shape).sum(axis=0) % 2 == 0)
    pixels[edges] = 0.45 * pixels[edges] + 0.55 * 255
    figure = new_figure("", "", height, hovermode="closest", hoverdistance=40)
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    figure.update_xaxes(range=[0, photo.size[0]], **axis).update_yaxes(
        range=[photo.size[1], 0], scaleanchor="x", **axis
    )
    add_picture(figure, pixels.astype(np.uint8), 0, 0, *photo.size)
    return figure


def photo_preview(photo: Photo, regions: Array) -> go.Figure:
    return _figure(photo, *enlarged(photo, regions), 420).add_scatter(x=[], y=[])


def annotated_photo(photo: Photo, regions: Array, segments: pd.DataFrame, chosen: int | None, tint: float) -> go.Figure:
    (pixels, large) = enlarged(photo, regions)
    posterior = segments.posterior.to_numpy()
    pixels += (tint * posterior)[large][..., None] * (scale_rgb(posterior, PHOTO_RGB)[large] - pixels)
    outline(pixels, (segments.label.to_numpy() == 1)[large], "white", 3)
    outline(pixels, large == chosen, YELLOW, 5)
    figure = _figure(photo, pixels, large, 520)

    # Plotly reports clicks on points only, so unseen ones cover the photo, with at least one in every segment.
    step = max(1, round(np.sqrt(regions.size / CLICK_TARGETS)))
    lattice = np.arange(regions.size).reshape(regions.shape)[step // 2 :: step, step // 2 :: step].ravel()
    numbers, firsts = np.unique(regions, return_index=True)
    places = np.concatenate([lattice, firsts[~np.isin(numbers, regions.ravel()[lattice])]])
    y, x = (np.array(np.unravel_index(places, regions.shape)) + 0.5) * photo.size[0] / regions.shape[1]
    under = segments.iloc[regions.ravel()[places]]
    unseen = {"opacity": 0, "size": 10, "color": under.posterior.tolist(), "coloraxis": "coloraxis"}
    trace = clickable(under) | {"unselected": {"marker": {"opacity": 0}}, "selected": {"marker": {"opacity": 0}}}
    figure.add_scatter(x=x.round(1).tolist(), y=y.round(1).tolist(), mode="markers", marker=unseen, **trace)
    return figure.update_layout(coloraxis=colour_bar("Chance that it is the target", PHOTO_RGB))
