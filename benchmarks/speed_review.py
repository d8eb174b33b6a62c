"""The workbench in Chromium: `python -m benchmarks.speed_review`.

Key press to next picture, beside a bare Streamlit button; and opening an hour of sound, beside a minute.
"""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from gmil_core.pipeline.samples import SAMPLES
from gmil_core.project.files.changes import read_in_place
from gmil_core.project.files.inventory import current_source
from gmil_core.project.models.applying import apply_models, project_for
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from gmil_core.project.project import Project
from gmil_core.project.samples import sample_project
from tests.support.browser import Server, browser_page, see, settle

FILES = 250
DISTINCT_FILES = 10  # the rest are copies, which are quick to describe
SECONDS = 200  # 100,000 half-second segments in all
PRESSES = 40
LENGTHS = {"minute": 1, "hour": 60}
OPENINGS = 3
BARE = """
import streamlit as st
if st.button("Next", shortcut="Y"):
    st.session_state["count"] = st.session_state.get("count", 0) + 1
st.markdown(f"{st.session_state.get('count', 0) + 1} of many")
"""
# Resolves with the time from the key going down to the start of the first frame that has the new text. The
# workbench draws an item's picture before it names the item.
STOPWATCH = """(node, text) => {
    window.lap = new Promise(done => {
        window.started = start => {
            const look = () => node.textContent.includes(text) ? done(performance.now() - start) : next();
            const next = () => requestAnimationFrame(look);
            next();
        };
    });
}"""
FIRST_TO_HEAR = "window.addEventListener('keydown', event => window.started?.(event.timeStamp), true)"


def make_project(folder: Path) -> None:
    train(species := sample_project(SAMPLES["birds"]))
    sound = np.concatenate(
        [soundfile.read(path, dtype="int16")[0] for path in current_source(species.project).paths.values()]
    )
    (folder / "season").mkdir()
    for number in range(FILES):
        path = folder / "season" / f"{number:03d}.wav"
        if number < DISTINCT_FILES:
            soundfile.write(path, sound[700_001 * number :][: SECONDS * 24_000], 24_000)
        else:
            path.hardlink_to(path.with_stem(f"{number % DISTINCT_FILES:03d}"))
    if run := load_run(species):
        apply_models(project_for([run.saved], folder / "season", None))


def median_lap(page: Any, url: str, total: str, holder: str) -> float:
    page.goto(url)
    see(page, f"1 of {total}")
    settle(page)
    page.wait_for_timeout(1000)  # a look at the first item
    laps = []
    for press in range(PRESSES):
        page.locator(holder).evaluate(STOPWATCH, f"{press + 2} of {total}")
        page.keyboard.press("y")
        laps.append(page.evaluate("window.lap"))
        page.wait_for_timeout(300)
    return float(statistics.median(laps))


def project_of_lengths(folder: Path) -> str:
    noise = np.random.default_rng(0).integers(-900, 900, 60 * 48_000, dtype=np.int16)
    (folder / "lengths").mkdir()
    for name, minutes in LENGTHS.items():
        with soundfile.SoundFile(path := folder / f"{name}.wav", "w", 48_000, 1) as file:
            for _ in range(minutes):
                file.write(noise)
        for copy in range(OPENINGS):
            (folder / "lengths" / f"{name}{copy}.wav").hardlink_to(path)
    read_in_place(project := Project.create("Lengths"), folder / "lengths")
    return project.key


def opening_s(page: Any, url: str, name: str) -> float:
    """From asking for the page to a whole spectrogram, each time of a file that has not been opened."""
    laps = []
    for copy in range(OPENINGS):
        started = time.perf_counter()
        page.goto(f"{url}&file={name}{copy}.wav")
        page.locator('.overlay[data-sharp="true"]').wait_for()
        laps.append(time.perf_counter() - started)
    return statistics.median(laps)


def main(folder: Path) -> None:
    os.environ["GMIL_HOME"] = str(folder / "home")
    lengths = project_of_lengths(folder)
    make_project(folder)
    (folder / "bare.py").write_text(BARE)
    bare_app = [sys.executable, "-m", "streamlit", "run", str(folder / "bare.py")]  # run from here, with this config
    with Server() as app, Server(bare_app) as bare, browser_page() as page:
        page.add_init_script(FIRST_TO_HEAR)
        theirs = median_lap(page, bare.url, "many", '[data-testid="stMain"]')
        ours = median_lap(page, f"{app.url}/Review?order=highest", "100,000", ".mode .question")
        short, long = (opening_s(page, f"{app.url}/Data?view=listen&project={lengths}", name) for name in LENGTHS)
    print(f"opening an hour: {long:.2f} s, a minute {short:.2f} s: {long / short:.2f} times")
    print(f"key to next item: {ours:.0f} ms, bare button {theirs:.0f} ms: {ours / theirs:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
