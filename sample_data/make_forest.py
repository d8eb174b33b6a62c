"""Simulate aerial photos of woodland edges: `python -m sample_data.make_forest [FOLDER]`.

A photo is forest if more than ten of its superpixels are tree. Scrub has the trees' colour and
long grass their roughness, and the light changes from photo to photo.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from gmil_core.bags import Array
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.photo.pictures import read_photo
from gmil_core.media.photo.regions import unpack_regions
from gmil_core.media.photo.segmenters import Superpixels

SEED = 2026
HEIGHT = 240
WIDTH = 320
PHOTOS_PER_SITE = 16
FOREST_FROM = 11
# The colour of each site's open ground.
SITES = {"down": (150, 160, 95), "fen": (115, 145, 85), "moor": (140, 125, 95), "vale": (125, 160, 80)}
DOWN, ACROSS = np.indices((HEIGHT, WIDTH))
Random = np.random.Generator


def mottle(scale: float, rng: Random) -> Array:
    """Smooth noise of unit spread."""
    noise = ndimage.gaussian_filter(rng.normal(size=(HEIGHT, WIDTH)), scale)
    return (noise - noise.mean()) / noise.std()


def paint(picture: Array, where: Array, colour: tuple[float, ...] | Array, shade: Array) -> None:
    picture[where] = (np.asarray(colour) * shade[..., None])[where]


def open_ground(site: str, rng: Random) -> Array:
    picture = np.array(SITES[site]) * (1 + 0.07 * mottle(18, rng) + 0.04 * mottle(0.7, rng))[..., None]
    angle = rng.uniform(0, np.pi)
    slant = ACROSS * np.cos(angle) + (DOWN - HEIGHT / 2) * np.sin(angle)
    paint(
        picture, slant > rng.uniform(120, 450), (165, 135, 100), 1 + 0.08 * np.sin(slant * 1.3) + 0.03 * mottle(1, rng)
    )
    paint(picture, mottle(22, rng) > rng.uniform(0.6, 2), (120, 140, 70), 1 + 0.16 * mottle(1.1, rng))  # long grass
    paint(picture, mottle(14, rng) > rng.uniform(0.7, 2.2), (72, 104, 58), 1 + 0.1 * mottle(0.9, rng))  # scrub
    paint(picture, mottle(28, rng) > rng.uniform(1.2, 3.5), (58, 88, 96), 1 + 0.03 * mottle(4, rng))  # a pond
    paint(picture, np.abs(mottle(45, rng) - rng.uniform(0, 3)) < 0.06, (200, 190, 165), 1 + 0.04 * mottle(1, rng))
    return picture


def photograph(site: str, rng: Random) -> tuple[Array, Array]:
    """The picture, and which of its pixels are tree."""
    picture = open_ground(site, rng)
    trees = np.zeros((HEIGHT, WIDTH), bool)
    count = rng.integers(0, 7) if rng.random() < 0.5 else rng.integers(14, 70)
    liking = np.exp(2 * mottle(35, rng)).ravel()
    leaves = mottle(1.4, rng)
    ragged = mottle(2.5, rng)
    for place in np.sort(rng.choice(liking.size, count, p=liking / liking.sum()))[::-1]:
        radius = rng.uniform(10, 21)
        down = (DOWN - place // WIDTH) / radius
        across = (ACROSS - place % WIDTH) / radius
        picture[np.hypot(down - 0.3, across - 0.35) + 0.08 * ragged < 1] *= 0.62
        crown = np.hypot(down, across) + 0.08 * ragged < 1
        colour = rng.normal((70, 106, 54), (11, 9, 6))
        paint(picture, crown, colour, 1.08 - 0.2 * (down + across) - 0.18 * (down**2 + across**2) + 0.17 * leaves)
        trees |= crown
    light = rng.uniform(0.8, 1.15) * rng.normal(1, 0.04, 3)
    return np.clip(picture * light + rng.uniform(0, 18), 0, 255).astype(np.uint8), trees


def tree_segments(photo: Path, trees: Array) -> int:
    cut = Superpixels().cut_photo(read_photo(photo), CutSettings().pieces)
    assert cut.regions is not None
    regions = unpack_regions(cut.regions).ravel()
    return int((np.bincount(regions, trees.ravel()) > np.bincount(regions) / 2).sum())


def make_forest(folder: Path, seed: int = SEED) -> None:
    """Write files/, labels.csv and the true masks in truth/."""
    rng = np.random.default_rng(seed)
    labels = []
    for site in SITES:
        for part in ("files", "truth"):
            (folder / part / site).mkdir(parents=True, exist_ok=True)
        for number in range(PHOTOS_PER_SITE):
            name = f"{site}/simulated_{number + 1:02d}.jpg"
            picture, trees = photograph(site, rng)
            Image.fromarray(picture).save(folder / "files" / name, quality=82)
            Image.fromarray(trees).save(folder / "truth" / f"{name}.png")
            forest = tree_segments(folder / "files" / name, trees) >= FOREST_FROM
            labels.append({"file": name, "label": "yes" if forest else "no", "site": site})
    pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    make_forest(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "forest")
