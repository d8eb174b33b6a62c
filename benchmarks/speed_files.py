"""Whole processes on simulated recordings, each with an empty cache: `python -m benchmarks.speed_files`."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks import processes
from gmil_core.pipeline.samples import SAMPLES

RATE = 48_000
LIBROSA = (
    "import sys, librosa; y, sr = librosa.load(sys.argv[1], sr=32000); "
    "librosa.feature.melspectrogram(y=y, sr=sr, n_fft=512, hop_length=160, n_mels=48)"
)


def run(folder: Path, *arguments: object, repeats: int = 1) -> tuple[float, float]:
    """The best time in seconds, and its peak memory in MB."""
    best = min(processes.run(folder / "home", *arguments) for _ in range(repeats))
    return best.wall_s, best.peak_mb


def write_recordings(folder: Path, sound: np.ndarray, count: int, seconds: int) -> Path:
    folder.mkdir()
    for number in range(count):
        soundfile.write(folder / f"{number:04d}.wav", np.resize(sound[997 * number :], seconds * RATE), RATE)
    return folder


def main(folder: Path) -> None:
    sample = SAMPLES["birds"].folder
    model = folder / "model.gmil"
    sound = np.concatenate(
        [soxr.resample(*soundfile.read(path, dtype="float32"), RATE) for path in sorted(sample.rglob("*.ogg"))[:20]]
    )
    run(
        folder,
        "-m",
        "gmil_core",
        "annotate",
        sample / "files",
        "--labels",
        sample / "labels.csv",
        "--out",
        folder / "out.csv",
        "--model-out",
        model,
    )

    def predict(data: Path, jobs: int, repeats: int = 1) -> tuple[float, float]:
        return run(
            folder,
            "-m",
            "gmil_core",
            "predict",
            model,
            data,
            "--out",
            folder / "out.csv",
            "--jobs",
            jobs,
            repeats=repeats,
        )

    hour, minutes = (write_recordings(folder / f"long{seconds}", sound, 1, seconds) for seconds in (3600, 360))
    home = folder / "home"
    scoring = ["-m", "gmil_core", "predict", model, hour, "--out", folder / "out.csv", "--jobs", 1]
    # In turns and by CPU time, so that other work on the machine weighs on both alike.
    turns = [(processes.run(home, *scoring), processes.run(home, "-c", LIBROSA, hour / "0000.wav")) for _ in range(3)]
    ours, theirs = (min(costs, key=lambda cost: cost.cpu_s) for costs in zip(*turns, strict=True))
    short = predict(minutes, 1)
    print(
        f"one hour: {ours.cpu_s:.1f} s of CPU, librosa {theirs.cpu_s:.1f} s: "
        f"{theirs.cpu_s / ours.cpu_s:.2f} times faster"
    )
    print(
        f"  peak {ours.peak_mb:.0f} MB (librosa {theirs.peak_mb:.0f}), six minutes {short[1]:.0f} MB: "
        f"{ours.peak_mb / short[1]:.2f} times"
    )
    few, many = (predict(write_recordings(folder / f"many{count}", sound, count, 5), 1) for count in (200, 2000))
    print(
        f"2,000 files of 5 s: {many[0]:.1f} s, 200 files {few[0]:.1f} s: {many[0] / few[0]:.1f} times; "
        f"memory {many[1] / few[1]:.2f} times"
    )
    season = write_recordings(folder / "season", sound, 200, 60)
    one = predict(season, 1)
    two = predict(season, 2)
    print(f"200 files of 60 s: --jobs 1 {one[0]:.1f} s, --jobs 2 {two[0]:.1f} s: {one[0] / two[0]:.2f} times faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
