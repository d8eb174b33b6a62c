"""A class map and its outlines for each mosaic that has coordinates."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, import_extra
from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.media.photo.georeference import NO_COORDINATES
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import RegionMap, pixel_edges
from gmil_core.summaries.results import Results

BLOCK = 512
NO_GROUND = 255
# Okabe and Ito's, which the colour blind can tell apart.
COLOURS = ((0, 158, 115), (230, 159, 0), (86, 180, 233), (204, 121, 167), (240, 228, 66), (0, 114, 178), (213, 94, 0))


def class_numbers(one: Part, species: Sequence[str]) -> Array:
    """For each segment, 0 or its class's place among the ``species``, from 1. The likeliest mark counts."""
    numbers = np.array([0, *(1 + species.index(each.saved.target) for each in one)], np.uint8)
    scores = [np.where(each.marked, each.posterior, -np.inf) for each in one]
    return numbers[np.argmax([np.full(len(scores[0]), -1), *scores], axis=0)]


def class_map(regions: RegionMap, classes: Array, species: Sequence[str]) -> bytes:
    """On the mosaic's own grid. What is no ground is 0 too, and is masked."""
    assert regions.georeference
    rasterio = import_extra("rasterio", "geo")
    width, height = regions.size
    grid = {"width": width, "height": height, "crs": regions.georeference.crs, "transform": regions.georeference.affine}
    layout = {"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK, "compress": "deflate"}
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True, GDAL_CACHEMAX=100_000_000), rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", count=1, dtype="uint8", **grid, **layout) as file:
            colours = {number: COLOURS[(number - 1) % len(COLOURS)] for number in range(1, len(species) + 1)}
            file.write_colormap(1, {0: (255, 255, 255), **colours})
            file.update_tags(**{f"CLASS_{number}": name for number, name in enumerate(species, 1)})
            for top, strip in regions.strips(classes, NO_GROUND, BLOCK):
                window = rasterio.windows.Window(0, top, width, len(strip))
                file.write(strip * (strip != NO_GROUND), 1, window=window)
                file.write_mask(strip != NO_GROUND, window=window)
        return bytes(memory.read())


def _patches(regions: RegionMap, classes: Array) -> Iterator[tuple[int, Any]]:
    """Each class's polygons, in full-size pixels. Those that meet at the edge of a tile are joined."""
    shapely = import_extra("shapely", "geo")
    trace = import_extra("rasterio.features", "geo").shapes
    at_edges: dict[int, list[Any]] = {}
    for tile in regions.tiles:
        x, y, width, height = tile.box
        painted = tile.painted(classes, 0)
        xs, ys = (
            start + pixel_edges(*each)
            for start, *each in zip((x, y), painted.shape[::-1], (width, height), strict=True)
        )
        for shape, number in trace(painted, painted > 0):
            rings = [np.array(ring, int).T for ring in shape["coordinates"]]
            shell, *holes = (np.column_stack([xs[columns], ys[rows]]) for columns, rows in rings)
            if np.equal((polygon := shapely.Polygon(shell, holes)).bounds, (x, y, x + width, y + height)).any():
                at_edges.setdefault(int(number), []).append(polygon)
            else:
                yield int(number), polygon
    for number, polygons in at_edges.items():
        yield from ((number, part) for part in shapely.get_parts(shapely.union_all(polygons)))


def outlines(regions: RegionMap, classes: Array, species: Sequence[str]) -> bytes:
    assert regions.georeference
    georeference = regions.georeference
    shapely = import_extra("shapely", "geo")
    patches = list(_patches(regions, classes))
    numbers = np.array([number for number, _ in patches], np.int32)
    polygons = np.array([polygon for _, polygon in patches], object)
    placed = shapely.transform(polygons, georeference.on_map)
    columns = {
        "class": numbers,
        "species": np.array(species, object)[numbers - 1],
        "area_m2": shapely.area(polygons) * georeference.pixel_m2,
    }
    import_extra("pyogrio", "geo").set_gdal_config_options(
        {"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"}
    )  # the same input gives the same bytes
    about = {"layer": "outlines", "driver": "GPKG", "geometry_type": "Polygon", "crs": georeference.crs}
    write = import_extra("pyogrio.raw", "geo").write
    write(buffer := io.BytesIO(), shapely.to_wkb(placed), list(columns.values()), list(columns), **about)
    return buffer.getvalue()


class Maps(FolderExport):
    label = "class maps (ZIP)"
    file_name = "maps.zip"
    about = "For each mosaic with coordinates, a GeoTIFF of the classes' numbers and a GeoPackage of their outlines."
    medium = PHOTO
    writes_media = True

    def details(self, every: Sequence[Results]) -> str:
        if not every[0].saved.extractor.settings.ground_cm:
            raise InputError(NO_COORDINATES)
        return _legend(every)

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        regions = RegionMap.of(one[0].segments)
        notices = every[0].notices
        notice = _legend(every) if regions.georeference else "Pictures without coordinates get no class map."
        notices += [notice] * (notice not in notices)
        if not regions.georeference:
            return
        if len(every) >= NO_GROUND or not all(
            np.array_equal(each.segments.boxes, one[0].segments.boxes) for each in one
        ):
            raise InputError(f"One map holds up to {NO_GROUND - 1} classes, cut the same way. Train them all again.")
        species = [results.saved.target for results in every]
        classes = class_numbers(one, species)
        yield one[0].segments.names[0], ".tif", class_map(regions, classes, species)
        yield one[0].segments.names[0], ".gpkg", outlines(regions, classes, species)


def _legend(every: Sequence[Results]) -> str:
    classes = ", ".join(f"{number} is {results.saved.target}" for number, results in enumerate(every, 1))
    return f"In the class maps, 0 is no class, {classes}."
