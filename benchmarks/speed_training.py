"""Training in the app, watched in Chromium, beside the command line: `python -m benchmarks.speed_training DATA`.

Both start with an empty cache. The app's time is from the click to the result on the page.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.tasks import SPECIES
from tests.support.browser import Server, browser_page, see, settle
from tests.support.projects import make_project

ROUNDS = 3


def write_labels(data: Path, sheet: Path) -> None:
    events = pd.read_csv(data / "nips4b/events.csv")
    files = pd.Series(sorted(path.name for path in (data / "nips4b/audio").iterdir()))
    yes = files.isin(events.file[events.species == SPECIES.split(",")[0]])
    pd.DataFrame({"file": files, "label": yes.astype(int)}).to_csv(sheet, index=False)


def on_the_command_line(audio: Path, folder: Path) -> float:
    options = ["--labels", str(folder / "labels.csv"), "--out", str(folder / "out.csv")]
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "gmil_core", "annotate", str(audio), *options], check=True, capture_output=True
    )
    return time.perf_counter() - start


def in_the_app(audio: Path, folder: Path) -> float:
    make_project(folder, audio, trained=False)
    with Server() as server, browser_page() as page:
        page.goto(f"{server.url}/Train")
        button = page.get_by_role("button", name="Train").first
        button.wait_for()
        settle(page)
        start = time.perf_counter()
        button.click()
        see(page, "Segments marked")
        return time.perf_counter() - start


def main(data: Path) -> None:
    times: dict[str, list[float]] = {"app": [], "command line": []}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            os.environ["GMIL_HOME"] = str(folder / "home")
            write_labels(data, folder / "labels.csv")
            times["command line"].append(on_the_command_line(data / "nips4b/audio", folder))
            times["app"].append(in_the_app(data / "nips4b/audio", folder))
    app, command = map(statistics.median, times.values())
    print(f"training in the app: {app:.1f} s, on the command line {command:.1f} s: {app / command:.2f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
