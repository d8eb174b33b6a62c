"""How well events' frequency bounds fit the calls: `python -m benchmarks.call_bands [FIELD_FOLDER]`.

The overlap is that of the two ranges in Hz, over their union. The cover is the share of the true range within ours.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import pandas as pd

from gmil_core.cli import main
from gmil_core.media.audio.annotations.events import read_events
from sample_data.make_birds import make_birds

BOX = ["start_s", "end_s", "low_hz", "high_hz"]


def fit_of(events: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Each true call is held against the event of its species that holds its middle."""
    pairs = truth.merge(events, on=["file", "species"], suffixes=("", "_ours"))
    pairs = pairs[((pairs.start_s + pairs.end_s) / 2).between(pairs.start_s_ours, pairs.end_s_ours)]
    lows = pairs[["low_hz", "low_hz_ours"]]
    highs = pairs[["high_hz", "high_hz_ours"]]
    shared = (highs.min(axis=1) - lows.max(axis=1)).clip(lower=0)
    width = pairs.high_hz - pairs.low_hz
    scores = pairs[["species"]].assign(
        overlap=shared / (highs.max(axis=1) - lows.min(axis=1)),
        cover=shared / width,
        whole_band=width / (12_000 - 250),
    )
    return scores.groupby("species").median().assign(calls=scores.species.value_counts()).round(2)


def events_in(files: Path, labels: Path, folder: Path, *options: str) -> pd.DataFrame:
    outputs = ["--out", str(folder / "out.csv"), "--events", str(folder / "events.csv")]
    if main(["annotate", str(files), "--labels", str(labels), "--all-targets", *outputs, *options]):
        raise SystemExit(1)
    return pd.read_csv(folder / "events.csv")


def simulated(folder: Path) -> pd.DataFrame:
    """Another draw than the sample, trained on yes and no for each file. The truth leaves out the overtones."""
    make_birds(folder, seed=1)
    truth = pd.read_csv(folder / "truth.csv")
    present = pd.crosstab(truth.file, truth.species).reindex(pd.read_csv(folder / "labels.csv").file, fill_value=0)
    present.clip(upper=1).to_csv(folder / "all.csv")
    return fit_of(events_in(folder / "files", folder / "all.csv", folder), truth)


def real(field: Path, folder: Path) -> pd.DataFrame:
    """Trained on the times of the boxes that a person drew; their frequencies are not read."""
    (files := folder / "real").mkdir()
    (files / "spinetail.wav").write_bytes((field / "spinetail.wav").read_bytes())
    boxes = read_events((field / "spinetail.txt").read_bytes(), "spinetail.txt")
    truth = pd.DataFrame(map(vars, boxes))[[*BOX, "name"]].rename(columns={"name": "species"})
    truth = truth.assign(file="spinetail.wav", high_hz=truth.high_hz.clip(upper=12_000))
    return fit_of(events_in(files, field / "spinetail.txt", folder, "--unmarked", "no"), truth)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(simulated(Path(scratch)))
        if len(sys.argv) > 1:
            print(real(Path(sys.argv[1]), Path(scratch)))
