"""Time and memory for simulated mosaics, from points to maps. `python -m benchmarks.mosaics [MEGAPIXELS ...]`."""

from __future__ import annotations

import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import rasterio

from benchmarks.processes import run
from tests.support.mosaics import POND, SHRUB, classes_in, write_mosaic, write_plots, write_points

SCORED_SIDE = 4000


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("megapixels", type=float, nargs="*", default=[20, 200])
    first = None
    for megapixels in parser.parse_args().megapixels:
        side = round(1000 * megapixels**0.5)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_mosaic(folder / "files/a.tif", side, side)
            write_plots(
                folder / "files/plots.geojson", {"west": (0, 0, side // 2, side), "small": (500, 500, 900, 900)}
            )
            species = (("shrub", SHRUB), ("water", POND))
            points = write_points(folder / "points.csv", "a.tif", side, side, species, count=200)
            outputs = ("--out", folder / "o.csv", "--geotiff", folder / "maps", "--plot-cover", folder / "cover.csv")
            given = (folder / "files", "--verdicts", points, "--all-targets", "--jobs", 1)
            cost = run(folder / "home", "-m", "gmil_core", "annotate", *given, *outputs)
            with rasterio.open(folder / "maps/a.tif.tif") as file:
                classes = file.read(1, window=((0, min(side, SCORED_SIDE)),) * 2)
        right = np.mean(classes == classes_in(0, 0, *classes.shape).clip(0))
        first = first or cost.cpu_s / megapixels
        print(
            f"{megapixels:g} megapixels: {cost.cpu_s:.0f} s of CPU, which for each megapixel is "
            f"{cost.cpu_s / megapixels / first:.2f} of the first's; {cost.peak_mb:,.0f} MB; {right:.1%} right",
            flush=True,
        )


if __name__ == "__main__":
    main()
