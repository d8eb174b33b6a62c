"""Key press to next item in Chromium, beside a bare Streamlit button: `python -m benchmarks.speed_review`."""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from gmil_core.pipeline.samples import SAMPLES
from gmil_core.progress import silent
from gmil_core.project.applying import apply_model, project_for
from gmil_core.project.inventory import current_source
from gmil_core.project.runs import load_run
from gmil_core.project.samples import sample_project
from gmil_core.project.training import train
from tests.browser import Server, browser_page, see, settle

FILES = 250
SECONDS = 200  # 100,000 half-second segments in all
PRESSES = 40
BARE = """
import streamlit as st
if st.button("Next", shortcut="Y"):
    st.session_state["count"] = st.session_state.get("count", 0) + 1
st.markdown(f"{st.session_state.get('count', 0) + 1} of many")
"""
# Resolves with the time from the key going down until the new text, and any new picture, is in the page.
STOPWATCH = """text => {
    const picture = () => document.querySelector('[data-testid="stMain"] img');
    const before = picture()?.src;
    window.lap = new Promise(done => document.addEventListener('keydown', () => {
        const start = performance.now(), main = document.querySelector('[data-testid="stMain"]');
        const drawn = () => !before || (picture()?.src !== before && picture()?.complete);
        const shown = () => main.textContent.includes(text) && drawn();
        const look = () => shown() ? done(performance.now() - start) : setTimeout(look, 2);
        look();
    }, {once: true, capture: true}));
}"""


def make_project(folder: Path) -> None:
    train(species := sample_project(SAMPLES["birds"]))
    sound = np.concatenate(
        [soundfile.read(path, dtype="int16")[0] for path in current_source(species.project).paths.values()]
    )
    (folder / "season").mkdir()
    for number in range(FILES):
        soundfile.write(folder / "season" / f"{number:03d}.wav", sound[70_001 * number :][: SECONDS * 24_000], 24_000)
    if run := load_run(species):
        apply_model(run.saved, project_for(run.saved, folder / "season", None), silent)


def median_lap(page: Any, url: str, total: str) -> float:
    page.goto(url)
    see(page, f"1 of {total}")
    settle(page)
    laps = []
    for press in range(PRESSES):
        page.evaluate(STOPWATCH, f"{press + 2} of {total}")
        page.keyboard.press("y")
        laps.append(page.evaluate("window.lap"))
        page.wait_for_timeout(300)
    return float(statistics.median(laps))


def main(folder: Path) -> None:
    os.environ["GMIL_HOME"] = str(folder / "home")
    make_project(folder)
    (folder / "bare.py").write_text(BARE)
    bare_app = [sys.executable, "-m", "streamlit", "run", str(folder / "bare.py")]  # run from here, with this config
    with Server() as app, Server(bare_app) as bare, browser_page() as page:
        theirs = median_lap(page, bare.url, "many")
        ours = median_lap(page, f"{app.url}/Review", "100,000")
    print(f"key to next item: {ours:.0f} ms, bare button {theirs:.0f} ms: {ours / theirs:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
