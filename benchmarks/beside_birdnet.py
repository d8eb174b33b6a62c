"""BirdNET itself beside gmil, on spliced minutes: `python -m benchmarks.beside_birdnet DATA FILE.tflite`.

BirdNET's list of labels must lie beside its file. Scores are kept only in yes-files, and F1 is over half seconds.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from ai_edge_litert.interpreter import Interpreter

from benchmarks import tasks
from benchmarks.minutes import write_minutes
from gmil_core.bags import Array, sum_within
from gmil_core.media.audio.annotations.truth import timed_truth
from gmil_core.media.audio.birdnet.network import RATE, SAMPLES, class_names
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.prior import class_named

IN_BIRDNETS_LIST = {"Sylvia cantillans": "Curruca iberiae"}
CUT_OFFS = np.arange(-8, 4, 0.25)


def own_pass(audio: Path, network: Path) -> dict[str, Array]:
    """Each file's logits, for each 3 s and class."""
    interpreter = Interpreter(str(network), num_threads=1)
    interpreter.allocate_tensors()
    logits = {}
    for path in sorted(audio.iterdir()):
        sound = soxr.resample(*soundfile.read(path, dtype="float32"), RATE)
        rows = []
        for clip in np.pad(sound, (0, -len(sound) % SAMPLES)).reshape(-1, 1, SAMPLES):
            interpreter.set_tensor(interpreter.get_input_details()[0]["index"], clip)
            interpreter.invoke()
            rows.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0])
        logits[path.name] = np.array(rows)
    return logits


def gmil(*arguments: object, **variables: str) -> float:
    """The CPU seconds of the whole process."""
    before = os.times()
    command = [sys.executable, "-m", "gmil_core", *map(str, arguments), "--jobs", "1"]
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def f1_at_cut_offs(scores: Array, truth: Array, in_yes_file: Array) -> Array:
    marked = (scores > CUT_OFFS[:, None]) & in_yes_file
    return 2 * (marked & truth).sum(axis=1) / (marked.sum(axis=1) + truth.sum())


def main(data: Path, network: Path, folder: Path) -> None:
    table = write_minutes(data, folder)
    audio = folder / "audio"
    start = time.process_time()
    logits = own_pass(audio, network)
    theirs = time.process_time() - start

    survey = tasks.survey_of(audio, CutSettings(features="birdnet"), network)
    segments = survey.segments
    events = timed_truth(table, segments.names, "species")
    clips = survey.bags.split((segments.boxes[:, :2].mean(axis=1) * RATE // SAMPLES).astype(int))
    curves: dict[str, list[Array]] = {"BirdNET's own scores": [], "gmil's prior alone": []}
    for species in tasks.SPECIES.split(","):
        name = IN_BIRDNETS_LIST.get(species, species)
        truth = events.of(segments, survey.extractor.segmenter, [species]) == 1
        yes = sum_within(truth, segments.offsets) > 0
        index = class_named(name, class_names(network))
        own = np.concatenate([logits[file][at, index] for file, at in zip(segments.names, clips, strict=True)])
        prior = survey.extractor.with_prior(name, survey.bags, yes, ~yes).prior_scores(survey.bags.features)
        for curve, scores in zip(
            curves.values(), (own, np.full(len(own), np.inf) if prior is None else prior), strict=True
        ):
            curve.append(f1_at_cut_offs(scores, truth, np.repeat(yes, survey.bags.sizes)))
        unnamed = survey.extractor.with_prior("", survey.bags, yes, ~yes).prior
        print(f"{species}: from the labels alone, {(unnamed and unnamed.name) or 'no class'}")
    for title, curve in curves.items():
        common = np.mean(curve, axis=0)
        print(
            f"{title}: F1 {common.max():.3f} at the best common cut-off (logit {CUT_OFFS[common.argmax()]:g}), "
            f"{np.max(curve, axis=1).mean():.3f} at each species' best"
        )

    pd.DataFrame({"file": segments.names, "label": yes.astype(int)}).to_csv(sheet := folder / "labels.csv", index=False)
    model = folder / "model.gmil"
    shared = ("--out", folder / "out.csv", "--feature-model", network)
    gmil("annotate", audio, "--labels", sheet, "--features", "birdnet", "--model-out", model, *shared)
    ours = gmil("predict", model, audio, *shared, GMIL_HOME=str(folder / "empty"))
    print(
        f"{segments.extents[:, 0].sum() / 60:.0f} minutes: predict {ours:.1f} s of CPU, "
        f"BirdNET's own pass {theirs:.1f} s: {ours / theirs:.2f} times its time"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
