"""The model file: all that it takes to label new files as the training files were labelled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gmil_core import __version__, limits
from gmil_core.bags import Array, Bags
from gmil_core.errors import InputError, name_some
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.media.audio.features.spectra import BANDS
from gmil_core.media.extractor import Extractor, UnknownRecipeError
from gmil_core.media.medium import Segments
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.model.storage import model_entries, model_from_entries
from gmil_core.model.trained import TrainedModel
from gmil_core.pipeline.held_out import HeldOut

FORMAT = "gmil model"
VERSION = 3
HELD_OUT_ARRAYS = ("present", "seconds", "highest", "reaching")
PITCH = "pitch"


def bags_of(extractor: Extractor, features: Array, segments: Segments) -> Bags:
    layout = segments.medium.layout(segments) if extractor.segmenter.tiles else None
    return Bags(features, segments.offsets, layout, extractor.prior_scores(features))


@dataclass(frozen=True)
class SavedModel:
    model: TrainedModel
    extractor: Extractor
    target: str
    cutoff: float = DEFAULT_CUTOFF
    held_out: HeldOut | None = None
    pitch: Array | None = None  # in which bands the target is heard

    def logits(self, features: Array, segments: Segments) -> Array:
        return self.model.logits(bags_of(self.extractor, features, segments))

    def for_sharing(self) -> SavedModel:
        """With only what applying it needs. Names and sites of files may give away a nest."""
        model = replace(self.model, fit=replace(self.model.fit, history=()))
        return replace(self, model=model, held_out=self.held_out and self.held_out.anonymous())


def check_same_features(models: Sequence[SavedModel]) -> None:
    if others := [each.target for each in models if each.extractor.key != models[0].extractor.key]:
        raise InputError(
            f"The files were not cut or described for {name_some(others)} as they were for '{models[0].target}', "
            "so one model cannot serve them all. Train all species again."
        )


def _entries(saved: SavedModel) -> tuple[dict[str, Any], dict[str, Array]]:
    model_document, model_arrays = model_entries(saved.model)
    extractor_document, extractor_arrays = saved.extractor.entries()
    document = {"target": saved.target, "cutoff": saved.cutoff} | extractor_document | model_document
    arrays = model_arrays | extractor_arrays
    if held_out := saved.held_out:
        document["held_out"] = {"names": held_out.names, "sites": held_out.sites}
        arrays |= {f"held_out/{name}": own for name in HELD_OUT_ARRAYS if (own := getattr(held_out, name)) is not None}
    return document, arrays if saved.pitch is None else arrays | {PITCH: saved.pitch}


def _from_entries(document: Mapping[str, Any], arrays: Mapping[str, Array]) -> SavedModel:
    extractor = Extractor.from_entries(document, arrays)
    model = model_from_entries(document, arrays)
    held_out = None
    if texts := document.get("held_out"):
        held_out = HeldOut(texts["names"], texts["sites"], **_in_folder(arrays, "held_out/"))
        if len({len(column) for column in vars(held_out).values() if column is not None}) > 1:
            raise ValueError("the held-out files' columns differ in length")
    if (pitch := arrays.get(PITCH)) is not None and (pitch.shape != (BANDS,) or pitch.max() != 1):
        raise ValueError("the target's pitch is not a profile over the bands")
    return SavedModel(model, extractor, str(document["target"]), float(document["cutoff"]), held_out, pitch)


def model_bytes(*models: SavedModel) -> bytes:
    """A single species stands at the top. Several are listed, and each has a numbered folder for its arrays."""
    check_same_features(models)
    heading = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    documents, arrays = zip(*map(_entries, models), strict=True)
    if len(models) == 1:
        return pack(heading | documents[0], arrays[0])
    numbered = {f"{number}/{name}": array for number, own in enumerate(arrays) for name, array in own.items()}
    return pack(heading | {"species": documents}, numbered)


def _in_folder(arrays: Mapping[str, Array], folder: str) -> dict[str, Array]:
    return {name.removeprefix(folder): array for name, array in arrays.items() if name.startswith(folder)}


def read_models(content: bytes, title: str) -> list[SavedModel]:
    """One for each species, of any format up to this release's."""
    newer = InputError(f"{title} was saved by a newer gmil than this one ({__version__}). Update gmil to open it.")
    try:
        document, arrays = unpack(content, limits.MODEL_BYTES)
        if document["format"] != FORMAT or not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("foreign, or not finite")
        if document["version"] <= VERSION:
            if not (listed := document.get("species")):
                return [_from_entries(document, arrays)]
            models = [_from_entries(each, _in_folder(arrays, f"{number}/")) for number, each in enumerate(listed)]
            check_same_features(models)
            return models
    except UnknownRecipeError as error:
        raise newer from error
    except (*DAMAGE, MemoryError) as error:
        raise InputError(
            f"{title} is not a gmil model, or it is damaged. Save the model again, or use another copy."
        ) from error
    raise newer
