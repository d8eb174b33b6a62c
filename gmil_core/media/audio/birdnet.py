"""Describing sound with BirdNET 2.4's embeddings (the `birdnet` extra)."""

from __future__ import annotations

import math
import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.errors import InputError, import_extra
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.recording import Recording, band_limited
from gmil_core.media.audio.windows import activity, with_neighbours
from gmil_core.media.cut_settings import DEFAULT_BAND_HZ, CutSettings
from gmil_core.media.embedder import Embedder, Pretrained
from gmil_core.media.segments import FileSegments

RATE = 48_000
SAMPLES = 144_000
WIDTH = 1024
SHORTEST_S = 0.3  # a syllable is heard with at least this much around it
CONTEXT_S = 3.0
CONTEXT_HOP_S = 2.1
POOLING_LAYER = "GLOBAL_AVG_POOL"
HIGHEST_HZ = 15_000
NEIGHBOUR_WEIGHT = 0.1

_per_thread = threading.local()


@cache
def _downloaded() -> Path:
    birdnet = import_extra("birdnet", "birdnet")
    try:
        return Path(birdnet.load("acoustic", "2.4", "tf", library="litert").model_path)
    except Exception as error:  # the makers' package passes on whatever its download raises
        raise InputError(
            f"The BirdNET model could not be fetched ({type(error).__name__}). Connect to the internet once, "
            "or name a BirdNET 2.4 .tflite file with --feature-model."
        ) from error


def _open(path: Path) -> Any:
    """An interpreter whose output is the embedding, where the file's own is the species scores."""
    litert = import_extra("ai_edge_litert.interpreter", "birdnet")
    schema = import_extra("ai_edge_litert.schema_py_generated", "birdnet")
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a BirdNET 2.4 .tflite file.")
    content = bytearray(path.read_bytes())
    try:
        original = litert.Interpreter(model_content=bytes(content))
        pooled = [
            t for t in original.get_tensor_details() if POOLING_LAYER in t["name"] and t["shape"].tolist() == [1, WIDTH]
        ]
        if original.get_input_details()[0]["shape"].tolist() != [1, SAMPLES]:
            raise ValueError("another input")
        schema.Model.GetRootAs(content, 0).Subgraphs(0).OutputsAsNumpy()[0] = pooled[-1]["index"]
        interpreter = litert.Interpreter(model_content=bytes(content), num_threads=1)
        interpreter.allocate_tensors()
    except (ValueError, IndexError, RuntimeError) as error:
        raise InputError(f"{path.name} is not BirdNET 2.4's sound model. Name its FP32 .tflite file.") from error
    return interpreter


def embed(clip: Array, named: Path | None) -> Array:
    """The clip is repeated to fill BirdNET's 3 s, so that nothing outside it counts. Longer clips are averaged."""
    path = named or _downloaded()
    if getattr(_per_thread, "path", None) != path:  # an interpreter serves one thread
        _per_thread.interpreter = _open(path)
        _per_thread.path = path
    interpreter = _per_thread.interpreter
    embeddings = []
    for part in np.array_split(clip, max(1, math.ceil(len(clip) / SAMPLES - 0.01))):  # rounding may add a sample
        interpreter.set_tensor(
            interpreter.get_input_details()[0]["index"], np.resize(part, (1, SAMPLES)).astype(np.float32)
        )
        interpreter.invoke()
        embeddings.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0])
    return np.nan_to_num(np.mean(embeddings, axis=0))


def embed_boxes(recording: Recording, boxes: Array, named: Path | None) -> Array:
    """One embedding per box, of its own time and band."""
    embeddings = np.zeros((len(boxes), WIDTH), np.float16)
    for row, (start_s, end_s, low_hz, high_hz) in enumerate(boxes):
        spare_s = max(0.0, SHORTEST_S - (end_s - start_s)) / 2
        clip = soxr.resample(recording.clip(start_s - spare_s, end_s + spare_s), recording.rate, RATE)
        clip = np.pad(clip, (0, max(0, 16 - len(clip))))
        if (low_hz, high_hz) != DEFAULT_BAND_HZ:
            clip = band_limited(clip, RATE, (low_hz, high_hz))
        embeddings[row] = embed(clip, named)
    return embeddings


def embed_contexts(recording: Recording, found: FileSegments, settings: CutSettings, named: Path | None) -> Array:
    """The unbroken 3 s around each box, as BirdNET was trained to hear it: a blend of the two nearest stretches."""
    last_s = max(0.0, found.extent[0] - CONTEXT_S)  # what decoded, which the header may overstate
    starts = np.linspace(0, last_s, 1 + math.ceil(last_s / CONTEXT_HOP_S - 0.02))
    place = np.interp(found.boxes[:, :2].mean(axis=1), starts + CONTEXT_S / 2, np.arange(len(starts)))
    needed, which = np.unique(np.concatenate([np.floor(place), np.ceil(place)]).astype(int), return_inverse=True)
    stretches = np.column_stack([starts[needed], starts[needed] + CONTEXT_S, np.tile(settings.band, (len(needed), 1))])
    before, after = np.split(embed_boxes(recording, stretches, named)[which], 2)
    return before + (place % 1).astype(np.float16)[:, None] * (after - before)


class BirdNet(Embedder):
    """BirdNET knows the species and the built-in features the moment, so they are used together."""

    title = "BirdNET"
    medium = AUDIO
    features_in_words = "BirdNET 2.4 embeddings and gmil's built-in features"
    pretrained = Pretrained(
        extra="birdnet",
        package="birdnet",
        own_copy="BirdNET 2.4 .tflite file",
        licence="BirdNET's model is licensed CC BY-NC-SA 4.0: for non-commercial use only, "
        "which its makers say includes research and education.",
    )

    def features(self, path: Path, found: FileSegments, settings: CutSettings, network: Path | None) -> Array:
        recording = Recording(path, settings.channel)
        own = embed_boxes(recording, found.boxes, network)
        if not settings.segmenter.tiles:  # context would pass the target's name to other birds' syllables
            return np.hstack([own, found.features])
        active = activity(found.features)  # BirdNET turns every clip up to full volume, even an empty one
        own = with_neighbours(own * active[:, None], NEIGHBOUR_WEIGHT * active)
        around = embed_contexts(recording, found, settings, network) * active[:, None]
        return np.hstack([own, around, found.features])

    def objection(self, settings: CutSettings) -> str | None:
        if settings.band[0] >= HIGHEST_HZ:
            return "BirdNET hears nothing above 15 kHz. Lower the band, or use the built-in features."
        return None

    def probe(self, network: Path | None) -> Array:
        return embed(np.sin(np.arange(3 * 112 * 112) ** 2 / 60_000), network)
