"""How soon does a person meet each species? `python -m benchmarks.exploring DATA [BIRDNET.tflite]`."""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.minutes import write_minutes
from gmil_core.cli import main as gmil
from gmil_core.media.audio.reading.lengths import length_of

SPARSE = ("danum", "donana", "whale")
SEEDS = 3
CLIP_S = 3.0
FIRST_CLIPS = 100
# The data's names, and BirdNET's for the same birds.
SYNONYMS = {
    "Sylvia cantillans": "Curruca iberiae",
    "Sylvia melanocephala": "Curruca melanocephala",
    "Sylvia undata": "Curruca undata",
    "Regulus ignicapillus": "Regulus ignicapilla",
    "lullula arborea": "Lullula arborea",
}


def heard_in(clips: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each clip's `turn`, from 1, with every species that is `truly` in it."""
    calls = events.rename(columns={"species": "truly", "start_s": "from_s", "end_s": "to_s"})
    both = clips.assign(turn=np.arange(len(clips)) + 1).merge(calls[["file", "from_s", "to_s", "truly"]], on="file")
    return both[(both.from_s < both.end_s) & (both.to_s > both.start_s)]


def with_groups(folder: Path, out: Path) -> pd.DataFrame:
    """The clips until each species is first met: in the table's order, and as expected of random ones."""
    events = pd.read_csv(folder / "events.csv")
    events = events[~events.species.str.contains(r"unknown| or |idae$")]
    turns = []
    for seed in range(SEEDS):
        gmil(["explore", str(folder / "audio"), "--features", "builtin", "--seed", str(seed), "--out", str(out)])
        turns.append(heard_in(table := pd.read_csv(out), events).groupby("truly").turn.min())
    grid = pd.DataFrame(
        [
            (path.relative_to(folder / "audio").as_posix(), start, start + CLIP_S)
            for path in sorted((folder / "audio").rglob("*.*"))
            for start in np.arange(0, length_of(path).duration_s, CLIP_S)
        ],
        columns=["file", "start_s", "end_s"],
    )
    at_random = (len(grid) + 1) / (heard_in(grid, events).groupby("truly").turn.nunique() + 1)
    # One that the table misses is met by going on at random.
    met = pd.concat([each.reindex(at_random.index).fillna(len(table) + at_random) for each in turns], axis=1)
    return pd.DataFrame({"groups": met.mean(axis=1), "random": at_random})


def main() -> None:
    data = Path(sys.argv[1])
    with TemporaryDirectory() as name:
        scratch = Path(name)
        met = pd.concat({each: with_groups(data / each, scratch / "groups.csv") for each in SPARSE})
        print(met.round(1), np.exp(np.log(met).groupby(level=0).mean()).round(1), sep="\n")
        for network in sys.argv[2:]:
            events = pd.read_csv(write_minutes(data, scratch))
            gmil(["explore", str(scratch / "audio"), "--feature-model", network, "--out", str(scratch / "names.csv")])
            heard = heard_in(pd.read_csv(scratch / "names.csv").head(FIRST_CLIPS), events)
            for kind, names in (("by the same name", heard.truly), ("with synonyms", heard.truly.replace(SYNONYMS))):
                print(f"Species confirmed, {kind}: {names[names == heard.scientific_name].nunique()}")


if __name__ == "__main__":
    main()
