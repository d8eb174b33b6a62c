"""BirdNET 2.4's network, taken apart: its spectrograms, its convolutions and its classifier.

Two thirds of a call to the whole file go into the spectrograms. Before their last step they are linear in the
sound, so here each is one matrix product, which gives the same values.
"""

from __future__ import annotations

import platform
import struct
import sys
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array
from gmil_core.errors import InputError, Message, Option, import_extra

RATE = 48_000
SAMPLES = 144_000
FRAMES = 511
WIDTH = 1024
# The middles of the map's six steps: each covers three of the eight columns that 3 s are reduced to.
STEP_TIMES_S = (np.arange(6) + 1.5) * SAMPLES / RATE / 8
JOINED_SPECTROGRAMS = b"concatenate/concat"
LABEL_LISTS = (
    "*[Ll]abels*.txt",
    "labels/en_us.txt",
    "labels/**/*.txt",
)  # as BirdNET-Analyzer and the makers' download name them

_per_thread = threading.local()


def why_unavailable() -> str:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        return (
            "BirdNET features need Google's LiteRT, which is not made for Intel Macs. Use the built-in features, or "
            "another computer. If this Mac has an Apple chip, install gmil again with a Python that is built for it."
        )
    return ""


def _litert(module: str) -> Any:
    if reason := why_unavailable():
        raise InputError(reason)
    return import_extra(f"ai_edge_litert.{module}", "birdnet")


@dataclass(frozen=True)
class Spectrogram:
    kernel: Array  # shape (samples in a frame, bands), the highest band first
    power: float

    @classmethod
    def from_bank(cls, bank: Array, power: float) -> Spectrogram:
        """Joins the taper, the real part of the Fourier transform, and the bank of shape (bands, frequencies)."""
        size = 2 * (bank.shape[1] - 1)
        cosines = scipy.fft.fft(bank[::-1].astype(float), size).real
        return cls(np.ascontiguousarray((cosines * np.hanning(size + 1)[:-1]).T, np.float32), power)

    def of(self, clip: Array) -> Array:
        """Shape (bands, FRAMES)."""
        size = len(self.kernel)
        frames = sliding_window_view(clip, size)[:: (SAMPLES - size) // (FRAMES - 1)]
        return (np.square(np.ascontiguousarray(frames) @ self.kernel) ** self.power).T


@dataclass(frozen=True, eq=False)
class Network:
    """A class's logit is its row of ``weights`` times the map's mean over time, plus its bias."""

    spectrograms: list[Spectrogram]
    convolutions: bytes  # a .tflite model
    weights: Array
    biases: Array

    def hear(self, clip: Array) -> Array:
        """The map before pooling, shape (steps, WIDTH). A clip shorter than 3 s is repeated."""
        if getattr(_per_thread, "network", None) is not self:  # an interpreter serves one thread
            _per_thread.interpreter = self._interpreter()
            _per_thread.network = self
        interpreter = _per_thread.interpreter
        clip = np.resize(clip, SAMPLES).astype(np.float32)
        clip = 2 * (clip - clip.min()) / (np.ptp(clip) + np.float32(1e-6)) - 1
        image = np.stack([spectrogram.of(clip) for spectrogram in self.spectrograms], axis=-1)
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image[None])
        interpreter.invoke()
        return np.nan_to_num(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0, 0])

    def _interpreter(self) -> Any:
        interpreter = _litert("interpreter").Interpreter(model_content=self.convolutions, num_threads=1)
        shape = (1, self.spectrograms[0].kernel.shape[1], FRAMES, len(self.spectrograms))
        interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], shape)
        interpreter.allocate_tensors()
        return interpreter


def _take_apart(content: bytes) -> Network:
    whole = _litert("interpreter").Interpreter(model_content=content)  # which checks that it is a sound model file
    if whole.get_input_details()[0]["shape"].tolist() != [1, SAMPLES]:
        raise ValueError("another input")
    schema = _litert("schema_py_generated")
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]

    def operators(name: str) -> list[Any]:
        code = getattr(schema.BuiltinOperator, name)
        return [each for each in graph.operators if model.operatorCodes[each.opcodeIndex].builtinCode == code]

    def constant(tensor: int) -> Array:
        found = graph.tensors[tensor]
        return np.frombuffer(model.buffers[found.buffer].data, np.float32).reshape(found.shape).copy()

    *banks, classifier = operators("FULLY_CONNECTED")
    spectrograms = [
        Spectrogram.from_bank(constant(bank.inputs[1]), constant(power.inputs[1]).item())
        for bank, power in zip(banks, operators("POW"), strict=True)
    ]
    weights = constant(classifier.inputs[1])
    biases = constant(classifier.inputs[2])
    outputs = [each.outputs[0] for each in graph.operators]
    joining = [graph.tensors[output].name.endswith(JOINED_SPECTROGRAMS) for output in outputs].index(True)
    pooling = outputs.index(classifier.inputs[0])
    graph.inputs = [outputs[joining]]
    graph.outputs = graph.operators[pooling].inputs[:1]
    graph.operators = graph.operators[joining + 1 : pooling]
    model.buffers[graph.tensors[classifier.inputs[1]].buffer].data = None
    model.signatureDefs = None
    builder = import_extra("flatbuffers", "birdnet").Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return Network(spectrograms, bytes(builder.Output()), weights, biases)


@cache
def _downloaded() -> tuple[Path, list[str]]:
    birdnet = import_extra("birdnet", "birdnet")
    try:
        model = birdnet.load("acoustic", "2.4", "tf", library="litert")
    except Exception as error:  # the makers' package passes on whatever its download raises
        raise InputError(
            Message(
                f"The BirdNET model could not be fetched ({type(error).__name__}). Connect to the internet once, "
                "or name a BirdNET 2.4 .tflite file with ",
                Option("--feature-model"),
                ".",
            )
        ) from error
    return Path(model.model_path), list(model.species_list)


@lru_cache(maxsize=1)
def _read(path: Path) -> Network:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a BirdNET 2.4 .tflite file.")
    content = path.read_bytes()
    try:
        return _take_apart(content)
    except InputError:
        raise
    except (ValueError, TypeError, IndexError, RuntimeError, struct.error) as error:
        raise InputError(f"{path.name} is not BirdNET 2.4's sound model. Name its FP32 .tflite file.") from error


def network_at(named: Path | None) -> Network:
    """The user's own copy, or else the one that the makers' package fetches."""
    _litert("interpreter")
    return _read(named or _downloaded()[0])


def class_names(named: Path | None) -> list[list[str]]:
    """Each class's scientific name and its common ones, in every language whose list comes with the file."""
    count = len(network_at(named).biases)
    file, own = (named, []) if named else _downloaded()
    paths = [path for pattern in LABEL_LISTS for path in sorted(file.parent.glob(pattern)) if path.is_file()]
    lists = [own, *(path.read_text("utf-8-sig", "replace").strip().splitlines() for path in paths)]
    by_class = zip(*(found for found in lists if len(found) == count), strict=True)
    return [[*dict.fromkeys(name for label in each for name in label.split("_", 1))] for each in by_class] or [
        []
    ] * count
