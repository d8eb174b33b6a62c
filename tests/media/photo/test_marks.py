"""Small things get their own outlines, and rough cover gives that much cover."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor, Recipe
from gmil_core.media.photo.regions import unpack_regions


def ground(rng, plants, contrast=1.0):
    mottle = 40 * ndimage.gaussian_filter(rng.normal(size=plants.shape), 3)[..., None]
    pixels = (130, 110, 90) + contrast * np.multiply.outer(plants, (-60, 20, -30)) + mottle
    return Image.fromarray((pixels + rng.normal(0, 6, pixels.shape)).clip(0, 255).astype(np.uint8))


def test_seedlings_far_smaller_than_a_segment_are_outlined(tmp_path):
    rng = np.random.default_rng(0)
    plants = np.zeros((240, 320), bool)
    for y, x in rng.integers(10, (230, 310), (8, 2)):
        plants[y - 1 : y + 2, x - 7 : x + 8] = plants[y - 7 : y + 8, x - 1 : x + 2] = True
    ground(rng, plants).save(tmp_path / "a.png")

    def best_overlap(extractor):
        regions = unpack_regions(extractor.describe(tmp_path / "a.png").regions)
        marked = (np.bincount(regions.ravel(), plants.ravel()) > np.bincount(regions.ravel()) / 2)[regions]
        return (marked & plants).sum() / (marked | plants).sum()

    settings = CutSettings("superpixels")
    assert best_overlap(Extractor.newest(settings)) > 0.8 > 0.5 > best_overlap(Extractor(settings, Recipe(1, 1)))


def write_labels(folder, labels):
    (folder / "labels.csv").write_text("file,label\n" + "".join(f"{n}.png,{text}\n" for n, text in enumerate(labels)))
    return ("annotate", folder / "files", "--labels", folder / "labels.csv", "--out", folder / "o.csv")


@pytest.mark.slow
def test_a_distant_animal_is_found_from_yes_and_no(gmil, tmp_path):
    rng = np.random.default_rng(0)
    (tmp_path / "files").mkdir()
    down, across = np.indices((90, 120))
    animals = [np.hypot(down - rng.uniform(8, 82), across - rng.uniform(8, 112)) < 4 * (n % 2) for n in range(20)]
    for number, animal in enumerate(animals):
        ground(rng, animal).save(tmp_path / f"files/{number}.png")
    gmil(*write_labels(tmp_path, [0, 1] * 10), "--masks", tmp_path / "masks")
    marked = np.array([Image.open(tmp_path / f"masks/{number}.png.png") for number in range(20)]) > 0
    assert (marked & animals).sum() > 0.7 * (marked | animals).sum()


@pytest.mark.slow
@pytest.mark.parametrize("contrast", [1.0, 0.0], ids=["plain to see", "impossible to see"])
def test_cover_classes_give_cover_within_them_and_as_much_in_new_photos(gmil, tmp_path, contrast):
    """The plants are in many small patches, so they make a larger share of the segments than of the area."""
    rng = np.random.default_rng(0)
    (tmp_path / "files").mkdir()
    covers = np.array([8, 12, 16, 20, 0, 2, 30, 45] * 2)
    for number, cover in enumerate(covers):
        field = ndimage.gaussian_filter(rng.normal(size=(90, 120)), 4)
        ground(rng, field > np.percentile(field, 100 - cover), contrast).save(tmp_path / f"files/{number}.png")
    gmil(*write_labels(tmp_path, ["5-25%"] * 4 + ["0%", "0-5%", "25-50%", "25-50%"]), "--files", tmp_path / "f.csv")
    found = pd.read_csv(tmp_path / "f.csv", index_col="file").cover[[f"{number}.png" for number in range(16)]].values
    assert (found[:4] >= 5).all() and (found[:4] <= 25).all() and abs(found[:8].mean() - covers.mean()) < 4
    assert found[8:].mean() < 1.5 * covers.mean()
    if contrast:
        assert found == pytest.approx(covers, abs=4)
