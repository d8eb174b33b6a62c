"""Simulate a small bird survey: `python -m sample_data.make_birds [FOLDER]`.

The species and sites are invented. Each song is a run of swept whistles, and every bird sings its
own variant from its own distance. The trilling warbler is the target; the rattling bunting
resembles it, and the piping tit keeps it company, so that copying a file's label misleads.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy import signal
from scipy.interpolate import PchipInterpolator

from gmil_core.bags import Array

SEED = 2026
RATE = 24_000
DURATION_S = 12.0
FILES_PER_SITE = 20
TARGET = "trilling warbler"
Random = np.random.Generator


@dataclass(frozen=True)
class Note:
    """A pitch contour in Hz, how long it lasts, the silence after it, and its timbre."""

    contour: tuple[float, ...]
    length_s: float
    gap_s: float
    overtones: float = 0.08
    buzz_hz: float = 0.0


def warbler(rng: Random) -> list[Note]:
    opening = [Note((4300, 5600, 5200), 0.11, 0.06)] * int(rng.integers(1, 4))
    trill = [Note((6400, 4700, 3700), 0.055, 0.035)] * int(rng.integers(6, 13))
    return opening + trill + ([Note((3600, 6200, 4200), 0.17, 0.0)] if rng.random() < 0.7 else [])


def bunting(rng: Random) -> list[Note]:
    rattle = [Note((3900, 5900, 5000), 0.06, 0.045)] * int(rng.integers(6, 11))
    return [*rattle, Note((5200, 5100), 0.35, 0.0, buzz_hz=90)]


def tit(rng: Random) -> list[Note]:
    return [Note((5900, 6100, 5800), 0.11, 0.04), Note((3900, 3750), 0.13, 0.11)] * int(rng.integers(2, 5))


def thrush(rng: Random) -> list[Note]:
    flutes = [
        Note(tuple(rng.uniform(1700, 3300, 4)), rng.uniform(0.12, 0.3), 0.04, 0.2) for _ in range(rng.integers(3, 6))
    ]
    return flutes + [Note(tuple(rng.uniform(4500, 7500, 3)), 0.06, 0.02) for _ in range(rng.integers(0, 4))]


def dove(rng: Random) -> list[Note]:
    return [Note((480, 570, 520), length, 0.1, 0.3) for length in (0.2, 0.45, 0.2)[: rng.integers(2, 4)]]


def crow(rng: Random) -> list[Note]:
    return [Note((850, 1050, 800), 0.28, 0.16, 0.8, 60)] * int(rng.integers(2, 4))


SONGS: dict[str, Callable[[Random], list[Note]]] = {
    TARGET: warbler,
    "rattling bunting": bunting,
    "piping tit": tit,
    "fluting thrush": thrush,
    "soft dove": dove,
    "hoarse crow": crow,
}
# For each site: how often the target is present, and how often it is windy and raining.
SITES = {"heath": (0.6, 0.6, 0.1), "marsh": (0.35, 0.3, 0.3), "ridge": (0.3, 0.9, 0.2), "wood": (0.55, 0.1, 0.3)}


def sing(notes: list[Note], pitch: float, tempo: float, rng: Random) -> Array:
    parts = []
    for note in notes:
        along = np.linspace(0, 1, round(note.length_s * tempo * RATE))
        knots = np.array(note.contour) * pitch * rng.normal(1, 0.012, len(note.contour))
        hertz = PchipInterpolator(np.linspace(0, 1, len(knots)), knots)(along)
        hertz *= 1 + 0.09 * np.sin(2 * np.pi * note.buzz_hz * along * note.length_s)
        phase = 2 * np.pi * np.cumsum(hertz) / RATE
        tone = sum(note.overtones**k * np.sin((k + 1) * phase) * ((k + 1) * hertz < RATE / 2) for k in range(5))
        parts += [tone * np.sin(np.pi * along) ** 0.7 * rng.uniform(0.6, 1), np.zeros(round(note.gap_s * tempo * RATE))]
    return np.concatenate(parts[:-1])


def filtered(sound: Array, hertz: float | tuple[float, float], kind: str, order: int = 2) -> Array:
    return signal.sosfilt(signal.butter(order, hertz, kind, fs=RATE, output="sos"), sound)


def from_afar(song: Array, distance_m: float, rng: Random) -> Array:
    """Quieter, duller and more echoing with distance."""
    echo = rng.normal(size=RATE // 4) * np.exp(-np.arange(RATE // 4) / (0.035 * RATE)) * distance_m / 4000
    echo[0] = 1
    return filtered(signal.fftconvolve(song, echo), 11_000 - 70 * distance_m, "lowpass", 1) * 1.2 / distance_m


def weather(windy: bool, raining: bool, rng: Random) -> Array:
    samples = round(DURATION_S * RATE)
    sound = 0.004 * rng.normal(size=samples) + 0.02 * filtered(rng.normal(size=samples), 700, "lowpass", 1)
    if windy:
        gusts = PchipInterpolator(np.linspace(0, samples, 9), rng.random(9) ** 2)(np.arange(samples))
        rumble = filtered(rng.normal(size=samples), 250, "lowpass")
        leaves = rng.normal(size=samples)
        sound += gusts * (0.5 * rumble + 0.016 * filtered(leaves, (1500, 7000), "bandpass", 1))
    if raining:
        drops = (rng.random(samples) < 22 / RATE) * rng.exponential(0.03, samples)
        splash = rng.normal(size=160) * np.exp(-np.arange(160) / 25)
        sound += signal.fftconvolve(drops, splash)[:samples] + 0.005 * rng.normal(size=samples)
    return sound


def record(site: str, rng: Random) -> tuple[Array, list[dict[str, object]]]:
    """One recording, and the time and band of each song in it."""
    has_target, windy, raining = rng.random(3) < SITES[site]
    chances = dict.fromkeys(SONGS, 0.35) | {TARGET: float(has_target), "piping tit": 0.65 if has_target else 0.25}
    sound = weather(windy, raining, rng)
    songs = []
    for species, compose in SONGS.items():
        if rng.random() >= chances[species]:
            continue
        pitch = rng.normal(1, 0.06)
        tempo = rng.normal(1, 0.08)
        distance_m = np.exp(rng.uniform(2.1, 4.4))
        start_s = rng.uniform(0.1, 6)
        while True:
            notes = compose(rng)
            song = sing(notes, pitch, tempo, rng)
            if (end_s := start_s + len(song) / RATE) > DURATION_S:
                break
            heard = from_afar(song, distance_m, rng)[: len(sound) - round(start_s * RATE)]
            sound[round(start_s * RATE) :][: len(heard)] += heard
            pitches = [round(pitch * hertz) for note in notes for hertz in note.contour]
            place = {"start_s": round(start_s, 3), "end_s": round(end_s, 3)}
            songs.append({**place, "low_hz": min(pitches), "high_hz": max(pitches), "species": species})
            start_s = end_s + rng.uniform(1.2, 5)
    return 0.7 * sound / np.abs(sound).max(), songs


def make_birds(folder: Path, seed: int = SEED) -> None:
    """Write files/, labels.csv and truth.csv."""
    rng = np.random.default_rng(seed)
    labels = []
    truth = []
    for site in SITES:
        (folder / "files" / site).mkdir(parents=True, exist_ok=True)
        for visit in range(FILES_PER_SITE):
            name = f"{site}/simulated_202605{1 + visit // 2:02d}_0{5 + visit % 2}3000.ogg"
            sound, songs = record(site, rng)
            soundfile.write(folder / "files" / name, sound, RATE, compression_level=0.75)
            present = any(song["species"] == TARGET for song in songs)
            labels.append({"file": name, "label": "yes" if present else "no", "site": site})
            truth += [{"file": name, **song} for song in songs]
    pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False, lineterminator="\n")
    pd.DataFrame(truth).to_csv(folder / "truth.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    make_birds(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "birds")
