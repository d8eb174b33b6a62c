"""A trained model as JSON entries and named arrays: its own share of the model file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import msgspec
import numpy as np

from gmil_core.bags import Array, Bags
from gmil_core.model.constants import APPLIED, Constants
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fit.em import Fit
from gmil_core.model.fit.likelihood import Tolerance
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.labelers import Labeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Boost, Context, Judgement, TrainedModel, TrainingSummary

# What formats 1 and 2 used and did not record. These never change.
UNRECORDED = {
    "kernel_gamma": 0.8,
    "kernel_linear_part": 0.1,
    "range_fall_off": 3.0,
    "range_fall_off_share": 0.1,
    "neighbour_gamma": 2.0,
}


def labeler_to_json(labeler: Labeler) -> dict[str, Any]:
    return {"case": labeler.case, **asdict(labeler)}


def labeler_from_json(stored: Mapping[str, Any]) -> Labeler:
    return _record(labeler_class(stored["case"]), stored)


def model_entries(model: TrainedModel) -> tuple[dict[str, Any], dict[str, Array]]:
    feature_map = model.feature_map
    document = {
        "training": asdict(model.settings),
        "labeler": labeler_to_json(model.fit.labeler),
        "history": model.fit.history,
        "converged": model.fit.converged,
        "tolerance": asdict(model.tolerance),
        "boost": asdict(model.boost),
        "summary": asdict(model.summary),
        "context": asdict(model.context),
        "spherical": feature_map.spherical,
        "single": feature_map.single,
        "constants": {name: getattr(model.constants, name) for name in APPLIED},
    }
    arrays = {
        "weights": model.fit.weights,
        "check_weights": model.check_weights,
        "mean": feature_map.scaling.mean,
        "scale": feature_map.scaling.scale,
        "quantiles": feature_map.quantiles,
        "landmarks": feature_map.landmarks,
    }
    return document, {name: array for name, array in arrays.items() if array is not None}


def _earlier_judgement(facts: Mapping[str, Any]) -> Judgement:
    """As formats 1 and 2 made it, from the AUC alone."""
    if (auc := facts["held_out_auc"]) is None:
        return Judgement("unknown", "There were too few labelled files to test on.")
    yes, no = facts.get("held_out_files") or (facts["positive_files"], facts["negative_files"])
    beats_chance = auc > min(0.5 + 3 * np.sqrt((yes + no + 1) / (12 * yes * no)), 0.97)
    evidence = f"On files held out at random, not by site, the AUC is {auc:.2f}; chance gives 0.50."
    return Judgement("yes" if beats_chance else "no", evidence)


def _migrated(document: Mapping[str, Any]) -> dict[str, Any]:
    """From format 1 or 2."""
    facts = document["facts"]
    constants = {**document.get("constants", UNRECORDED), "context_reach": 1.0}  # they have no weights that use it
    return {
        **document,
        "context": {**asdict(Context()), **document.get("context", {})},
        "tolerance": {"label_noise": document["tolerance"]["slip"], "rough": document["tolerance"]["rough"]},
        "boost": {**asdict(Boost()), **document["boost"]},
        "summary": {**facts, "checks": facts["verdicts"], "judgement": asdict(_earlier_judgement(facts))},
        "single": bool(constants.get("single_precision_width") and document["spherical"]),
        "constants": constants,
    }


def model_from_entries(document: Mapping[str, Any], arrays: Mapping[str, Array]) -> TrainedModel:
    """Keys that are not the model's are ignored. Damage raises ValueError, KeyError or TypeError."""
    document = document if "summary" in document else _migrated(document)
    scaling = Scaling(arrays["mean"], arrays["scale"])
    landmarks = arrays.get("landmarks")
    feature_map = FeatureMap(scaling, arrays.get("quantiles"), document["spherical"], landmarks, document["single"])
    labeler = labeler_from_json(document["labeler"])
    applied = {name: document["constants"][name] for name in APPLIED}
    model = TrainedModel(
        feature_map,
        Fit(arrays["weights"], labeler, tuple(document["history"]), document["converged"]),
        _record(TrainSettings, document["training"]),
        _record(Constants, asdict(Constants()) | applied),
        _record(Tolerance, document["tolerance"]),
        _record(Boost, document["boost"]),
        _record(TrainingSummary, document["summary"]),
        _record(Context, document["context"]),
        arrays.get("check_weights"),
    )
    _check_arrays(model)
    return model


def _record(kind: Any, stored: Mapping[str, Any]) -> Any:
    """Every field must be stored, as a missing one would silently take today's default."""
    values = {field.name: stored[field.name] for field in fields(kind)}
    json.dumps(values, allow_nan=False)  # refuses what is not finite
    return msgspec.convert(values, kind)


def _check_arrays(model: TrainedModel) -> None:
    """Fail here, not when the model is applied."""
    arrays = model_entries(model)[1]
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' is not finite")
    try:
        model.logits(Bags(arrays["mean"][None], np.array([0, 1])))
    except IndexError as error:
        raise ValueError("the arrays do not fit together") from error
