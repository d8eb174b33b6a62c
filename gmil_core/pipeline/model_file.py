"""The model file: all that it takes to label new files as the training files were labelled."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core import __version__, limits
from gmil_core.bags import Array, Bags
from gmil_core.errors import InputError
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.media.extractor import Extractor, UnknownRecipeError
from gmil_core.media.segments import Segments
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.model.storage import model_entries, model_from_entries
from gmil_core.model.trained import TrainedModel

FORMAT = "gmil model"
VERSION = 2


def bags_of(extractor: Extractor, features: Array, segments: Segments) -> Bags:
    layout = segments.medium.layout(segments) if extractor.segmenter.tiles else None
    return Bags(features, segments.offsets, layout, extractor.prior_scores(features))


@dataclass(frozen=True)
class SavedModel:
    model: TrainedModel
    extractor: Extractor
    target: str
    cutoff: float = DEFAULT_CUTOFF

    def logits(self, features: Array, segments: Segments) -> Array:
        return self.model.logits_in_context(bags_of(self.extractor, features, segments))


def model_bytes(saved: SavedModel) -> bytes:
    model_document, model_arrays = model_entries(saved.model)
    extractor_document, extractor_arrays = saved.extractor.entries()
    heading = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    choices = {"target": saved.target, "cutoff": saved.cutoff}
    return pack(heading | choices | extractor_document | model_document, model_arrays | extractor_arrays)


def read_model(content: bytes, title: str) -> SavedModel:
    """Of any format up to this release's."""
    newer = InputError(f"{title} was saved by a newer gmil than this one ({__version__}). Update gmil to open it.")
    try:
        document, arrays = unpack(content, limits.MODEL_BYTES)
        if document["format"] != FORMAT or not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("foreign, or not finite")
        if document["version"] <= VERSION:
            extractor = Extractor.from_entries(document, arrays)
            model = model_from_entries(document, arrays)
            return SavedModel(model, extractor, str(document["target"]), float(document["cutoff"]))
    except UnknownRecipeError as error:
        raise newer from error
    except (*DAMAGE, MemoryError) as error:
        raise InputError(
            f"{title} is not a gmil model, or it is damaged. Save the model again, or use another copy."
        ) from error
    raise newer
