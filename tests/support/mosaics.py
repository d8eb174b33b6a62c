"""A simulated orthomosaic: round shrubs and square ponds on bare soil, with one corner that was not flown."""

import json

import numpy as np

from tests.support.needs import package

CRS = "EPSG:32633"
WEST = 500_000.0
NORTH = 5_000_000.0
SOIL, SHRUB, POND = range(3)
COLOURS = np.array([(150, 125, 95), (60, 120, 55), (50, 80, 140)], np.float32)
SPACING = 150  # pixels, from one thing to the next
CORNER = 120


def classes_in(left, top, width, height):
    """The true class of each pixel, or -1 where there is no ground."""
    down, across = np.ogrid[top : top + height, left : left + width]
    kind = (7 * (down // SPACING) + 3 * (across // SPACING) ** 2) % 5
    offsets = [np.abs(each % SPACING - SPACING // 2) for each in (down, across)]
    shrubs = (kind < 3) & (offsets[0] ** 2 + offsets[1] ** 2 < (20 + 15 * kind) ** 2)
    ponds = (kind == 3) & (np.maximum(*offsets) < 40)
    return np.where(down + across < CORNER, -1, SHRUB * shrubs + POND * ponds).astype(np.int8)


def write_mosaic(path, width=900, height=500, pixel=0.05, paint=None, **profile):
    """``paint`` turns classes into (rows, columns, bands). ``pixel`` is in the units of the ``crs``."""
    package("rasterio")
    import rasterio

    rng = np.random.default_rng(0)
    paint = paint or (lambda classes: COLOURS[classes])
    bands = paint(np.zeros((1, 1), int)).shape[2]
    transform = rasterio.Affine(pixel, 0, WEST, 0, -pixel, NORTH)
    profile = {"crs": CRS, "transform": transform, "dtype": "uint8", "nodata": 0, "tiled": True} | profile
    path.parent.mkdir(parents=True, exist_ok=True)
    with rasterio.open(path, "w", "GTiff", width, height, bands, **profile) as file:
        for top in range(0, height, 512):
            classes = classes_in(0, top, width, min(512, height - top))
            values = paint(classes) + 6 * rng.standard_normal((*classes.shape, bands), np.float32)
            values[classes < 0] = profile["nodata"] or 0
            window = rasterio.windows.Window(0, top, width, len(classes))
            file.write(np.moveaxis(values, 2, 0).astype(profile["dtype"]), window=window)
    return path


def write_points(path, file, width=900, height=500, species=(("shrub", SHRUB),), count=60):
    """Checks at random pixels, answered from the truth."""
    rng = np.random.default_rng(1)
    lines = ["file,x,y,species,verdict"]
    for x, y in rng.integers((width, height), size=(count, 2)):
        if (found := classes_in(x, y, 1, 1).item()) >= 0:
            lines += [f"{file},{x},{y},{name},{int(found == code)}" for name, code in species]
    path.write_text("\n".join(lines))
    return path


def write_plots(path, boxes, pixel=0.05):
    """As GeoJSON in degrees. ``boxes`` has each plot's left, top, right and bottom, in pixels."""
    from rasterio.warp import transform_geom

    features = []
    for name, (left, top, right, bottom) in boxes.items():
        corners = ((left, top), (right, top), (right, bottom), (left, bottom), (left, top))
        ring = [(WEST + pixel * x, NORTH - pixel * y) for x, y in corners]
        shape = transform_geom(CRS, "EPSG:4326", {"type": "Polygon", "coordinates": [ring]})
        features.append({"type": "Feature", "properties": {"Plot ID": name}, "geometry": shape})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path
