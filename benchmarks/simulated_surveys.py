"""Large simulated surveys: ten species that each sweep through their own pitches, over noise, at twenty sites."""

from __future__ import annotations

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import chirp

RATE = 16_000
SITES = 20
SPECIES = [f"species {letter}" for letter in "ABCDEFGHIJ"]
CALL_S = 0.3


def _name(number: int) -> str:
    time = datetime(2026, 4, 1) + timedelta(hours=5 * (number // SITES))
    return f"site{number % SITES:02d}/{time:%Y%m%d_%H%M%S}.wav"


def write_survey(folder: Path, files: int, seconds: int, labelled: int, smaller: Path | None = None) -> Path:
    """Writes files/ and labels.csv, unless they are there. It shares the first files of a ``smaller`` one."""
    if (folder / "labels.csv").exists():
        return folder
    time = np.arange(round(CALL_S * RATE)) / RATE
    sweeps = [(1200 + 500 * each, 1200 + 500 * each + (700 if each % 2 else -500)) for each in range(len(SPECIES))]
    calls = [chirp(time, start, CALL_S, end) * np.hanning(len(time)) for start, end in sweeps]
    noise = np.random.default_rng(0).normal(0, 0.01, 600 * RATE).astype(np.float32)
    rows = []
    for number in range(files):
        rng = np.random.default_rng(number)
        present = rng.random(len(SPECIES)) < 0.25
        rows.append((_name(number), *present.astype(int)))
        (path := folder / "files" / _name(number)).parent.mkdir(parents=True, exist_ok=True)
        if smaller and (same := smaller / "files" / _name(number)).exists():
            path.hardlink_to(same)
            continue
        sound = noise[rng.integers(len(noise) - seconds * RATE) :][: seconds * RATE].copy()
        for species in np.flatnonzero(present):
            for start in rng.integers(len(sound) - len(time), size=1 + rng.poisson(seconds / 15)):
                sound[start : start + len(time)] += rng.uniform(0.02, 0.1) * calls[species]
        soundfile.write(path, sound, RATE)
    pd.DataFrame(rows[:labelled], columns=["file", *SPECIES]).to_csv(folder / "labels.csv", index=False)
    return folder
