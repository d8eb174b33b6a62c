"""From simulated sound to an occupancy model, by the manual's R lines: `python -m benchmarks.occupancy`."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import chirp
from scipy.special import expit

from gmil_core.cli import main as gmil

MANUAL = Path(__file__).parent.parent / "docs" / "results.md"
RATE = 16_000
SITES = 200
OCCASIONS = 5
LABELLED = 200
INTERCEPT = 0.3
SLOPE = 1.0
CALLING = 0.35  # the chance of a call in each file of an occupied site


def write_survey(folder: Path) -> pd.DataFrame:
    """Each occasion of two days has up to three files, and one more site has only an empty one."""
    rng = np.random.default_rng(0)
    time = np.arange(RATE // 4) / RATE
    call = chirp(time, 3000, time[-1], 5000) * np.hanning(len(time))
    elevation = rng.normal(500, 150, SITES).round()
    occupied = rng.random(SITES) < expit(INTERCEPT + SLOPE * (elevation - elevation.mean()) / elevation.std(ddof=1))
    sites = [f"site{site:03d}" for site in range(SITES)]
    rows = []
    for site, occasion in np.ndindex(SITES, OCCASIONS):
        for hour in range(rng.choice(4, p=[0.1, 0.4, 0.3, 0.2])):
            name = f"{sites[site]}/202605{1 + 2 * occasion + hour % 2:02d}_0{4 + hour}0000.wav"
            sound = rng.normal(0, 0.01, 3 * RATE)
            if calls := occupied[site] and rng.random() < CALLING:
                sound[rng.integers(2 * RATE) :][: len(call)] += rng.uniform(0.03, 0.1) * call
            (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / "files" / name, sound, RATE)
            rows.append({"file": name, "site": sites[site], "occasion": occasion, "label": int(calls)})
    (folder / "files/flooded").mkdir()
    (folder / "files/flooded/20260501_040000.wav").touch()
    files = pd.DataFrame(rows)
    files[["file", "label"]].sample(LABELLED, random_state=0).to_csv(folder / "labels.csv", index=False)
    pd.DataFrame({"site": sites, "elevation": elevation}).to_csv(folder / "sites.csv", index=False)
    return files


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        true = write_survey(folder).groupby(["site", "occasion"]).label.max().unstack()
        options = {"labels": "labels", "metadata": "sites", "out": "out", "histories": "histories"}
        paths = [f"--{option}={folder / name}.csv" for option, name in options.items()]
        if gmil(["annotate", str(folder / "files"), *paths, "--occasion=2", "--jobs=1"]):
            raise SystemExit(2)
        found = pd.read_csv(folder / "histories.csv", index_col="site").filter(regex=r"^y\.")
        wrong = (found.fillna(-1).to_numpy() != true.fillna(-1).to_numpy()).sum()
        print(f"{wrong} of {true.size} cells differ from the truth. Occupancy: intercept {INTERCEPT}, slope {SLOPE}.")
        lines = re.findall(r"```r\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[0]
        subprocess.run(["Rscript", "-"], input=lines, text=True, cwd=folder, check=True)


if __name__ == "__main__":
    main()
