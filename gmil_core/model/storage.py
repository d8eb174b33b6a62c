"""A trained model as JSON entries and named arrays: its own share of the model file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.model.constants import Constants
from gmil_core.model.em import Fit
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.format1 import FORMAT_1_CONSTANTS
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.labelers import Labeler
from gmil_core.model.likelihood import Tolerance
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Boost, Context, TrainedModel, TrainingSummary

# For each later constant, the value under which models saved without it behave as they did.
ADDED_SINCE_FORMAT_2: dict[str, Any] = {
    "single_precision_width": 0,
    "sparse_ratio_with_prior": 4.0,
    "embedding_auc_margin": 0.1,
}


def labeler_to_json(labeler: Labeler) -> dict[str, Any]:
    return {"case": labeler.case, **asdict(labeler)}


def labeler_from_json(stored: Mapping[str, Any]) -> Labeler:
    kind = labeler_class(stored["case"])
    return kind(**_numbers(kind, stored))


def model_entries(model: TrainedModel) -> tuple[dict[str, Any], dict[str, Array]]:
    feature_map = model.feature_map
    document = {
        "training": asdict(model.settings),
        "labeler": labeler_to_json(model.fit.labeler),
        "history": model.fit.history,
        "converged": model.fit.converged,
        "tolerance": asdict(model.tolerance),
        "boost": asdict(model.boost),
        "facts": asdict(model.summary),
        "context": asdict(model.context),
        "spherical": feature_map.spherical,
        "constants": asdict(model.constants),
    }
    arrays = {
        "weights": model.fit.weights,
        "mean": feature_map.scaling.mean,
        "scale": feature_map.scaling.scale,
        "quantiles": feature_map.quantiles,
        "landmarks": feature_map.landmarks,
    }
    return document, {name: array for name, array in arrays.items() if array is not None}


def model_from_entries(document: Mapping[str, Any], arrays: Mapping[str, Array]) -> TrainedModel:
    """Keys that are not the model's are ignored. Damage raises ValueError, KeyError or TypeError."""
    scaling = Scaling(arrays["mean"], arrays["scale"])
    feature_map = FeatureMap(scaling, arrays.get("quantiles"), document["spherical"], arrays.get("landmarks"))
    labeler = labeler_from_json(document["labeler"])
    format_1 = {**asdict(Constants()), **ADDED_SINCE_FORMAT_2, **FORMAT_1_CONSTANTS}  # it uses none of the later ones
    constants = {**ADDED_SINCE_FORMAT_2, **document.get("constants", format_1)}
    model = TrainedModel(
        feature_map,
        Fit(arrays["weights"], labeler, tuple(document["history"]), document["converged"]),
        TrainSettings(**_values(TrainSettings, document["training"])),
        Constants(**_numbers(Constants, constants)),
        Tolerance(**_numbers(Tolerance, document["tolerance"])),
        Boost(**_numbers(Boost, {**asdict(Boost()), **document["boost"]})),
        TrainingSummary(**_values(TrainingSummary, {"held_out_files": None, **document["facts"]})),
        Context(**_numbers(Context, document.get("context", asdict(Context())))),
    )
    _check_arrays(model)
    return model


def _values(record: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Every field must be stored: a missing one would silently take today's default."""
    values = {field.name: stored[field.name] for field in fields(record)}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _numbers(record: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    values = _values(record, stored)
    for name, value in values.items():
        if not np.isfinite(value).all():
            raise ValueError(f"'{name}' is {value!r}")
    return values


def _check_arrays(model: TrainedModel) -> None:
    """Fail here, not when the model is applied."""
    arrays = model_entries(model)[1]
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' is not finite")
    try:
        model.logits(arrays["mean"][None])
    except IndexError as error:
        raise ValueError("the arrays do not fit together") from error
