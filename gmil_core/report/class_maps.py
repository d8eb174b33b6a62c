"""A small picture of each mosaic's classes."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw

from gmil_core.exports.folders.maps import COLOURS, class_numbers
from gmil_core.media.photo.regions import RegionMap
from gmil_core.pipeline.measuring.plot_ground import grounds_in, plots_of
from gmil_core.project.models.results import Findings
from gmil_core.report.document import Figure

COLOUR_NAMES = ("green", "orange", "sky blue", "pink", "yellow", "dark blue", "red")
SIZE = (1100, 800)
MOST_MAPS = 6
NO_CLASS = (225, 225, 225)


def _maps(findings: Findings) -> Iterator[Figure]:
    species = [results.target for results in findings.every]
    segments = findings.whole[0].segments
    if not all(np.array_equal(each.segments.boxes, segments.boxes) for each in findings.whole):
        return
    plots = plots_of(findings.every[0].sites_and_times.source)
    palette = np.array([NO_CLASS, *(COLOURS[at % len(COLOURS)] for at in range(len(species))), (255,) * 3], np.uint8)
    key = ", ".join(f"{name} is {COLOUR_NAMES[at % len(COLOURS)]}" for at, name in enumerate(species))
    for file, name in enumerate(segments.names):
        if not (regions := RegionMap.of(one := segments.of_file(file))).georeference:
            continue
        scale = max(np.divide(regions.size, SIZE))
        xs, ys = (np.arange(0, side, scale).astype(int) for side in regions.size)
        classes = class_numbers([each.of_file(file) for each in findings.whole], species)
        picture = Image.new("RGB", (SIZE[0], len(ys)), "white")
        picture.paste(Image.fromarray(palette[regions.sampled(xs, ys, classes, len(species) + 1)]))
        pen = ImageDraw.Draw(picture)
        for shape in (ground.shape for ground in grounds_in(one, plots) if ground.shape is not None):
            for polygon in getattr(shape, "geoms", [shape]):
                if hasattr(polygon, "exterior"):
                    pen.line((np.array(polygon.exterior.coords) / scale).ravel().tolist(), "black", 2)
        picture.save(buffer := io.BytesIO(), "PNG")
        across = regions.size[0] * regions.georeference.pixel_cm / 100
        outlined = " The plots are outlined." * bool(plots)
        caption = f"The model's marks on {name}, which is {across:.3g} m across: {key}, and no class is grey.{outlined}"
        yield Figure(caption, buffer.getvalue())


def class_maps(findings: Findings) -> list[Figure]:
    return list(islice(_maps(findings), MOST_MAPS))
