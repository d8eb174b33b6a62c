"""The published threshold experiment, with its plot: `python -m benchmarks.experiment DATA FOLDER`."""

from __future__ import annotations

import sys
from pathlib import Path

import pandas as pd
from plotly.subplots import make_subplots

from gmil_core.cli import main as gmil
from gmil_core.plots.comparisons import against_threshold
from tests.support.browser import browser_page

EXPERIMENTS = {"hja": ("BRCR,WIWR,PSFL,RBNU", "1,2,3,4,5"), "mscv2": ("building,grass,tree,sky", "1,2,3")}
LEVELS = ("segment", "file")


def main(data: Path, folder: Path) -> None:
    titles = [f"{name.upper()}: {level} accuracy" for name in EXPERIMENTS for level in LEVELS]
    figure = make_subplots(2, 2, subplot_titles=titles, vertical_spacing=0.13, horizontal_spacing=0.06)
    for row, (name, (positive, thresholds)) in enumerate(EXPERIMENTS.items(), 1):
        options = ["--truth-column", "class", "--positive", positive, "--thresholds", thresholds]
        if gmil(["compare", str(data / name / "segments.csv"), *options, "--out", str(out := folder / f"{name}.csv")]):
            sys.exit(1)
        for column, level in enumerate(LEVELS, 1):
            for trace in against_threshold(pd.read_csv(out), f"{level}_accuracy").data:
                figure.add_trace(trace.update(showlegend=row == column == 1), row, column)
    figure.update_xaxes(title_text="Count threshold t", dtick=1).update_layout(
        template="simple_white", width=1200, height=860, margin={"t": 40}
    )
    with browser_page() as page:
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".main-svg").first.wait_for()
        page.locator(".plotly-graph-div").screenshot(path=folder / "experiment.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
