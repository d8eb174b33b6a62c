"""Simulated mosaics. What gmil writes is read back with GDAL."""

import sys

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

from gmil_core import limits
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor, Recipe
from gmil_core.media.medium import Segments
from gmil_core.media.photo import pictures
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.plots import read_plots, segment_square_metres
from gmil_core.media.photo.regions import RegionMap
from gmil_core.pipeline.checking.check_places import pixel_at
from tests.support.mosaics import CRS, NORTH, POND, SHRUB, WEST, classes_in, write_mosaic, write_plots, write_points
from tests.support.needs import package

TRUTH = classes_in(0, 0, 900, 500)
PLOTS = {"007": (0, 0, 300, 300), "=east": (450, 100, 880, 480), "elsewhere": (5000, 0, 5100, 100)}


@pytest.fixture(autouse=True)
def rasterio():
    package("rasterio")
    import rasterio

    return rasterio


def cut(path, segments="grid", **settings):
    extractor = FeatureCache(path.parent / "cache").learn(CutSettings(segments, **settings), {path.name: path})
    found = extractor.describe(path)
    return found, Segments.of_files(PHOTO, {path.name: found})


@pytest.mark.slow
def test_points_on_a_mosaic_give_a_map_outlines_and_the_cover_of_plots(gmil, tmp_path, rasterio):
    import pyogrio.raw
    import shapely

    path = write_mosaic(tmp_path / "files/a.tif")
    write_plots(tmp_path / "files/plots.geojson", PLOTS)
    points = write_points(tmp_path / "points.csv", "a.tif", species=(("shrub", SHRUB), ("water", POND)), count=120)
    outputs = ("--out", tmp_path / "o.csv", "--geotiff", tmp_path / "maps", "--plot-cover", tmp_path / "c.csv")
    more = ("--all-targets", "--rule", "any", "--masks", tmp_path / "masks", "--model-out", tmp_path / "m.gmil")
    said = gmil("annotate", path.parent, "--verdicts", points, *outputs, *more)
    assert "at 5 cm a pixel" in said and "1 is shrub, 2 is water" in said
    assert "ground in 'elsewhere'" in said and "Ignored" not in said

    with rasterio.open(tmp_path / "maps/a.tif.tif") as written, rasterio.open(path) as given:
        assert (written.crs, written.transform, written.shape) == (given.crs, given.transform, given.shape)
        assert written.tags()["CLASS_2"] == "water" and ((written.read_masks(1) > 0) == (TRUTH >= 0)).all()
        classes = written.read(1)
    assert np.mean(classes == TRUTH.clip(0)) > 0.98 and not classes[TRUTH < 0].any()
    assert np.asarray(Image.open(tmp_path / "masks/water/a.tif.png"))[classes == POND].all()

    about, _, shapes, (numbers, names, areas) = pyogrio.raw.read(tmp_path / "maps/a.tif.gpkg")
    shapes = shapely.from_wkb(shapes)
    assert about["crs"] == CRS and shapely.is_valid(shapes).all() and set(names[numbers == POND]) == {"water"}
    burned = rasterio.features.rasterize(zip(shapes, numbers, strict=True), classes.shape, transform=given.transform)
    assert (burned == classes).all() and areas == pytest.approx(shapely.area(shapes))
    assert len(shapes) == len(list(rasterio.features.shapes(classes, classes > 0)))  # none is split by a tile's edge

    table = pd.read_csv(tmp_path / "c.csv", dtype={"plot": str}).query("species == 'shrub'")
    assert table["plot"].str.lstrip("'").tolist() == list(PLOTS) and table.cover.isna().tolist() == [False, False, True]
    for (left, top, right, bottom), row in zip(list(PLOTS.values())[:2], table.itertuples(), strict=False):
        ground = TRUTH[top:bottom, left:right] >= 0
        assert row.ground_ha == pytest.approx(ground.sum() * 0.05**2 / 10_000)
        assert row.cover_ha == pytest.approx((classes[top:bottom, left:right] == SHRUB).sum() * 0.05**2 / 10_000)
        assert row.cover == pytest.approx(100 * (TRUTH[top:bottom, left:right] == SHRUB).sum() / ground.sum(), abs=1.5)

    gmil("predict", tmp_path / "m.gmil", path.parent, "--out", tmp_path / "p.csv", "--geotiff", tmp_path / "again")
    assert pd.read_csv(tmp_path / "p.csv").probability.equals(pd.read_csv(tmp_path / "o.csv").probability)


def test_a_coarser_scale_makes_fewer_segments_whose_places_are_still_the_mosaics_own(tmp_path):
    path = write_mosaic(tmp_path / "a.tif", 1400, 200)
    (_, fine), (_, coarse) = (cut(path, pieces=60, ground_cm=scale) for scale in (None, 15))
    assert [len(RegionMap.of(one).tiles) for one in (fine, coarse)] == [3, 1]
    assert fine.boxes[:, 4].sum() == (classes_in(0, 0, 1400, 200) >= 0).sum()
    assert segment_square_metres(coarse).sum() == pytest.approx(fine.boxes[:, 4].sum() * 0.05**2, rel=0.005)
    for number in (0, len(fine.boxes) - 1):
        assert PHOTO.overlap_with(fine, pixel_at(fine, number))[number] == 1
    assert not PHOTO.overlap_with(fine, (3, 3)).any()


def test_checks_on_a_mosaic_follow_their_ground_into_another_cut(tmp_path):
    path = write_mosaic(tmp_path / "a.tif", 1400, 200)
    (_, large), (_, small) = (cut(path, pieces=pieces) for pieces in (12, 300))
    (settled,) = PHOTO.settled_by(small, [place := large.place_of(len(large.boxes) - 1)], present=True)
    assert small.boxes[settled, 4].sum() > 0.7 * place.box[4] and small.boxes[settled, 0].min() > place.box[0] - 40


def test_a_segment_knows_its_plot(tmp_path):
    _, one = cut(write_mosaic(tmp_path / "a.tif", 700, 320))
    plots = read_plots(write_plots(tmp_path / "p.geojson", PLOTS))
    left, top, width, height = one.boxes[:, :4].T
    within = (left >= 450) & (top >= 100)
    outside = (left >= 300) & ((left + width <= 450) | (top + height <= 100))
    shared = plots.square_metres(one).toarray()
    assert shared[1, within] == pytest.approx(segment_square_metres(one)[within]) and not shared[:, outside].any()


@pytest.mark.parametrize("layout", [{"dtype": "uint16", "bands": 6}, {"dtype": "uint8", "bands": 4, "nodata": None}])
def test_a_thing_that_only_the_last_band_shows_is_outlined_and_described(tmp_path, layout):
    """GDAL marks the fourth of four 8-bit bands as alpha."""
    profile = dict(layout)
    last = np.arange(bands := profile.pop("bands")) == bands - 1
    path = write_mosaic(
        tmp_path / "a.tif", 300, 300, paint=lambda kind: 90.0 + np.multiply.outer(kind == SHRUB, 90 * last), **profile
    )
    found, one = cut(path, "superpixels", pieces=40)
    numbers = RegionMap.of(one).within((0, 0, 300, 300)).ravel()
    shares = (np.bincount(numbers, (TRUTH[:300, :300] == SHRUB).ravel()) / np.bincount(numbers))[: len(one.boxes)]
    assert np.minimum(shares, 1 - shares) @ one.boxes[:, 4] < 0.02 * 300**2
    assert max(np.corrcoef(column, shares)[0, 1] for column in found.features.T if column.std() > 1e-6) > 0.95


@pytest.mark.parametrize(
    ("crs", "pixel", "north", "square_metres"),
    [
        ("EPSG:4326", 1e-6, 60.0, 0.111412 * 0.055800),  # a degree of latitude and of longitude at 60° N
        ("EPSG:3857", 0.1, 8_399_738.0, 0.0025),  # Web Mercator doubles lengths there
        ("EPSG:2263", 1.0, 200_000.0, 0.3048**2),  # feet
    ],
)
def test_areas_are_those_on_the_ground(tmp_path, rasterio, crs, pixel, north, square_metres):
    transform = rasterio.Affine(pixel, 0, 10 if pixel < 1 else 1_000_000, 0, -pixel, north)
    _, one = cut(write_mosaic(tmp_path / "a.tif", 150, 100, crs=crs, transform=transform))
    assert segment_square_metres(one) / one.boxes[:, 4] == pytest.approx(square_metres, rel=0.005)


def test_a_large_picture_without_coordinates_is_tiled_unless_a_camera_took_it(tmp_path, monkeypatch):
    monkeypatch.setitem(pictures.MOSAIC_FROM_PIXELS, "PNG", 50_000)
    (exif := Image.Exif())[271] = "A camera"
    picture = Image.effect_noise((1300, 60), 30).convert("P")
    picture.save(tmp_path / "mosaic.png")
    picture.save(tmp_path / "photo.png", exif=exif)
    (found, mosaic), (_, photo) = (cut(tmp_path / name) for name in ("mosaic.png", "photo.png"))
    assert [len(RegionMap.of(one).tiles) for one in (mosaic, photo)] == [3, 1] and "no coordinates" in found.warnings[0]


def test_what_cannot_be_worked_on_gives_its_cause(tmp_path, monkeypatch, rasterio):
    def empty(name, side):
        grid = {"crs": CRS, "transform": rasterio.Affine(0.05, 0, WEST, 0, -0.05, NORTH), "nodata": 0}
        rasterio.open(
            tmp_path / name, "w", "GTiff", side, side, 3, dtype="uint8", tiled=True, sparse_ok=True, **grid
        ).close()
        return tmp_path / name

    good = write_mosaic(tmp_path / "good.tif", 300, 300)
    (tmp_path / "cut.tif").write_bytes(good.read_bytes()[:100_000])
    causes = {
        empty("huge.tif", 40_000): f"1,600 megapixels, and the limit is {limits.MOSAIC_PIXELS // 10**6:,}",
        empty("fine.tif", 30_000): r"Choose 5\.8 cm or more with --ground-scale",
        empty("blank.tif", 300): "no data",
        tmp_path / "cut.tif": "cut off",
    }
    for path, cause in causes.items():
        with pytest.raises(UnusableFileError, match=cause):
            cut(path)
    tifffile.imwrite(
        tmp_path / "five.tif",
        np.arange(8000, dtype=np.uint16).reshape(5, 40, 40),
        photometric="minisblack",
        planarconfig="separate",
    )
    with pytest.raises(UnusableFileError, match="5 bands"):
        Extractor.newest(CutSettings("grid")).describe(tmp_path / "five.tif")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(UnusableFileError, match=r"run\.py add geo"):
        cut(good)
    assert (
        len(Extractor(CutSettings("grid", pieces=4), Recipe(1, 1)).describe(good).boxes) == 4
    )  # as a saved model asks


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.geojson", '{"type": "Point", "coordinates": [15, 45]}', "no polygon for '1'"),
        ("p.geojson", '{"type": "FeatureCollection", "features": []}', "no polygons"),
        ("p.geojson", '{"type": "Fea', "cannot be read"),
        ("p.gpkg", "<OGRVRTDataSource/>", "not in a format"),
    ],
)
def test_bad_plots_are_refused_with_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_plots(tmp_path / name)
