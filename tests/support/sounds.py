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


def write_candidates(folder):
    """As BirdNET-Analyzer would, if it heard the sweep in both halves of every file, and the whistle once."""
    names = pd.read_csv(folder / "labels.csv").file
    heard = [(start, "Sonus ascendens,Sweep", name) for name in names for start in (0, 2)]
    rows = [
        f"{start},{start + 2},{species},{0.99 - 0.029 * at:.4f},/cards/{name}\n"
        for at, (start, species, name) in enumerate([*heard, (0, "Sonus gravis,Whistle", names[1])])
    ]
    path = folder / "BirdNET_CombinedTable.csv"
    path.write_text("Start (s),End (s),Scientific name,Common name,Confidence,File\n" + "".join(rows))
    return path


def marked(table):
    return set(table[table.label == 1][["file", "segment"]].itertuples(index=False, name=None))


def true_calls(folder):
    return marked(pd.read_csv(folder / "truth.csv").assign(label=1))


def add_chunk(path, name, content):
    whole = path.read_bytes() + name + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)
    path.write_bytes(whole[:4] + (len(whole) - 8).to_bytes(4, "little") + whole[8:])
    return path


def write_audiomoth(path, recorded, samples):
    """With the comment that the firmware writes, as in `05:30:00 03/05/2026 (UTC+2)`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        file.comment = f"Recorded at {recorded} by AudioMoth 24E144085F256163 at medium gain while battery was 4.1V."
        file.write(samples)
    return path


def leave_out_silence(path, at_s, blocks):
    """Put in the block by which a triggered AudioMoth stands for so many silent blocks of 256 samples."""
    content = bytearray(path.read_bytes())
    start = (content.index(b"data") + 8 + round(2 * at_s * RATE)) // 512 * 512
    mark = [1 if blocks >> bit & 1 else -1 for bit in range(32)] + [0] * 224
    content[start : start + 512] = np.array(mark, "<i2").tobytes()
    path.write_bytes(content)
