import numpy as np
import pytest
import tifffile
from PIL import Image

from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import RegionMap, mask_png, unpack_regions

CUT = CutSettings("grid", pieces=48)


def scene(seed, thing):
    """From 0 to 1. The thing fills the grid's first eight cells."""
    values = np.random.default_rng(seed).uniform(0, 0.2, (48, 64))
    values[:8] += 0.8 * thing
    return values


def described(tmp_path, paths):
    extractor = FeatureCache(tmp_path / "cache").learn(CUT, {path.name: path for path in paths})
    return [extractor.describe(path) for path in paths]


def with_hot_pixel(values):
    values[30, 30] = 1e6
    return values.astype(np.float32)


@pytest.mark.parametrize(
    ("stored", "layout"),
    [
        (lambda values: (51_000 + 100 * values).astype(np.uint16), {}),
        (with_hot_pixel, {}),
        (
            lambda values: np.stack([900 * values] * 5).astype(np.uint16),
            {"planarconfig": "separate", "compression": "lzw"},
        ),
        (lambda values: np.dstack([values] * 3).astype(np.float32), {"planarconfig": "contig"}),
    ],
    ids=["thermal", "hot pixel", "five bands", "three bands"],
)
def test_a_survey_shares_one_scale_on_which_the_thing_stands_out(tmp_path, stored, layout):
    paths = [tmp_path / "with.tif", tmp_path / "without.tif"]
    for seed, path in enumerate(paths):
        tifffile.imwrite(path, stored(scene(seed, thing=not seed)), photometric="minisblack", **layout)
    lit, plain = (file.features[:, 0] for file in described(tmp_path, paths))  # lightness, from 0 to 100
    assert lit[:8].min() > 80 and abs(lit[8:].mean() - plain.mean()) < 2 and plain.max() < 20


@pytest.mark.parametrize("margin", ["transparent", "no data"])
def test_a_margin_is_no_ground(tmp_path, margin):
    values = scene(0, thing=True)
    padded = np.pad(values, ((0, 0), (64, 0)), constant_values=-9999)
    if margin == "transparent":
        pixels = np.dstack([255 * padded.clip(0), 255 * (padded >= 0)]).astype(np.uint8)
        Image.fromarray(pixels).save(path := tmp_path / "a.png")
    else:
        tifffile.imwrite(path := tmp_path / "a.tif", padded.astype(np.float32), extratags=[(42113, "s", 0, "-9999")])
    (file,) = described(tmp_path, [path])
    one = Segments.of_files(PHOTO, {"a": file})
    thing = file.features[:, 0] > 60
    assert len(file.boxes) == 48 and file.boxes[:, 0].min() == 64
    assert PHOTO.percent_cover(one, thing) == pytest.approx(100 / 6)
    assert not PHOTO.overlap_with(one, (5, 5)).any()
    mask = np.frombuffer(mask_png(RegionMap.of(one), np.ones(48, bool)), np.uint8)
    assert ((unpack_regions(mask) > 0) == (padded >= 0)).all()
