"""Recordings of a minute, spliced from the NIPS4B clips. The sound is real, but the background changes at each join."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from gmil_core.bags import Array

SHORTEST_S = 58
BACKGROUND = 0.002
FADE_S = 0.005
FRAME = 1024


def _levelled(sound: Array, rate: int) -> Array:
    loudness = np.resize(sound, (len(sound) // FRAME, FRAME)).std(axis=1)
    rising = np.minimum(np.arange(len(sound)) / (FADE_S * rate), 1)
    return sound * np.minimum(rising, rising[::-1]) * BACKGROUND / max(np.quantile(loudness, 0.2), 1e-5)


def write_minutes(data: Path, folder: Path) -> Path:
    """The recordings go into ``folder / "audio"``. Returns the table of their timed calls."""
    (folder / "audio").mkdir()
    places = []
    clips: list[Array] = []
    written: list[str] = []
    for name in pd.read_csv(data / "nips4b/recordings.csv").file.sample(frac=1, random_state=0):
        sound, rate = soundfile.read(data / "nips4b/audio" / name)
        minute = f"{len(written):03d}.wav"
        places.append({"clip": name, "file": minute, "at_s": sum(map(len, clips)) / rate})
        clips.append(_levelled(sound, rate))
        if sum(map(len, clips)) >= SHORTEST_S * rate:
            soundfile.write(folder / "audio" / minute, np.concatenate(clips), rate, "FLOAT")
            written.append(minute)
            clips.clear()
    calls = pd.read_csv(data / "nips4b/events.csv").rename(columns={"file": "clip"}).merge(pd.DataFrame(places))
    calls[["start_s", "end_s"]] = calls[["start_s", "end_s"]].add(calls.at_s, axis=0)
    calls[calls.file.isin(written)].to_csv(table := folder / "events.csv", index=False)
    return table
