"""The model file: all that it takes to label new files as the training files were labelled."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gmil_core import __version__, limits
from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.media.describer import RECIPE, Describer
from gmil_core.media.settings import CutSettings
from gmil_core.model.em import Fit
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.labelers import Labeler, LogisticLabeler, TableLabeler, ThresholdLabeler
from gmil_core.model.likelihood import Tolerance
from gmil_core.model.settings import DEFAULT_CUTOFF, TrainSettings
from gmil_core.model.trained import Boost, Facts, TrainedModel

FORMAT, VERSION = "gmil model", 1


@dataclass(frozen=True)
class SavedModel:
    model: TrainedModel
    describer: Describer
    target: str
    cutoff: float = DEFAULT_CUTOFF


def labeler_to_json(labeler: Any) -> dict[str, Any]:
    return {"case": labeler.case, **asdict(labeler)}


def labeler_from_json(stored: dict[str, Any]) -> Labeler:
    values = {
        name: tuple(value) if isinstance(value, list) else value for name, value in stored.items() if name != "case"
    }
    return {1: TableLabeler, 2: LogisticLabeler, 3: ThresholdLabeler}[stored["case"]](**values)


def model_bytes(saved: SavedModel) -> bytes:
    model, describer = saved.model, saved.describer
    document = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "target": saved.target,
        "cutoff": saved.cutoff,
        "recipe": RECIPE,
        "cut": asdict(describer.settings),
        "columns": describer.columns,
        "training": asdict(model.settings),
        "labeler": labeler_to_json(model.fit.labeler),
        "history": model.fit.history,
        "converged": model.fit.converged,
        "tolerance": asdict(model.tolerance),
        "boost": asdict(model.boost),
        "facts": asdict(model.facts),
        "spherical": model.feature_map.spherical,
    }
    arrays = {"weights": model.fit.weights, **vars(model.feature_map.scaling)}
    arrays |= {name: value for name, value in vars(model.feature_map).items() if isinstance(value, np.ndarray)}
    return pack(document, arrays | {f"learned/{name}": array for name, array in describer.learned.items()})


def read_model(content: bytes, title: str) -> SavedModel:
    damaged = f"{title} is not a gmil model, or it is damaged. Save the model again, or use another copy."
    try:
        document, arrays = unpack(content, limits.MODEL_BYTES)
        if document["format"] != FORMAT:
            raise ValueError(document["format"])
        if document["version"] <= VERSION and document["recipe"] <= RECIPE:
            return _rebuild(document, arrays)
    except (*DAMAGE, MemoryError) as error:
        raise InputError(damaged) from error
    raise InputError(f"{title} was saved by a newer gmil than this one ({__version__}). Update gmil to open it.")


def _rebuild(document: dict[str, Any], arrays: dict[str, Array]) -> SavedModel:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("not finite")
    learned = {name.removeprefix("learned/"): array for name, array in arrays.items() if name.startswith("learned/")}
    describer = Describer(CutSettings(**document["cut"]), learned, tuple(document["columns"]))
    labeler = labeler_from_json(document["labeler"])
    fit = Fit(arrays["weights"], labeler, tuple(document["history"]), document["converged"])
    feature_map = FeatureMap(
        Scaling(arrays["mean"], arrays["scale"]),
        arrays.get("quantiles"),
        document["spherical"],
        arrays.get("landmarks"),
    )
    model = TrainedModel(
        feature_map,
        fit,
        TrainSettings(**document["training"]),
        Tolerance(**document["tolerance"]),
        Boost(**document["boost"]),
        Facts(**document["facts"]),
    )
    model.logits(arrays["mean"][None])  # fails here, not later, if the arrays do not fit together
    return SavedModel(model, describer, str(document["target"]), float(document["cutoff"]))
