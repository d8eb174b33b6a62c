"""Simulated recordings whose calls fill known half-second windows."""

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import chirp

RATE = 24_000


def sound(seconds=4.0, calls=(), others=(), rate=RATE, seed=0):
    """Noise with a rising sweep in each window of ``calls``, and a low whistle in each of ``others``."""
    samples = np.random.default_rng(seed).normal(0, 0.01, round(seconds * rate))
    time = np.arange(round(0.2 * rate)) / rate
    for windows, (low, high) in ((calls, (4000, 7000)), (others, (1800, 1500))):
        for window in windows:
            start = round((0.5 * window + 0.15) * rate)
            samples[start : start + len(time)] += 0.2 * chirp(time, low, 0.2, high) * np.hanning(len(time))
    return samples.astype(np.float32)


def write_sound(path, rate=RATE, subtype=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sound(rate=rate, **options), rate, subtype)
    return path


def write_survey(folder, files=16):
    rng = np.random.default_rng(0)
    labels = []
    truth = []
    for number in range(files):
        name = f"site{number % 4 // 2}/rec{number:02d}.wav"
        windows = rng.permutation(8)
        calls = sorted(windows[: 1 + number % 3]) if number % 2 else []
        write_sound(folder / "files" / name, calls=calls, others=windows[-2:], seed=number)
        labels.append((name, "yes" if calls else "no"))
        truth += [(name, window, 0.5 * window + 0.15, 0.5 * window + 0.35) for window in calls]
    pd.DataFrame(labels, columns=["file", "label"]).to_csv(folder / "labels.csv", index=False)
    pd.DataFrame(truth, columns=["file", "segment", "start_s", "end_s"]).to_csv(folder / "truth.csv", index=False)
    return folder


def marked(table):
    return set(table[table.label == 1][["file", "segment"]].itertuples(index=False, name=None))


def true_calls(folder):
    return marked(pd.read_csv(folder / "truth.csv").assign(label=1))
