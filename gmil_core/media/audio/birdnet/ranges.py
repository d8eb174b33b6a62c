"""Which of BirdNET's species are to be expected at a place in a week, by its makers' range model."""

from __future__ import annotations

from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, import_extra

OWN_COPY = "*MData*.tflite"  # as BirdNET-Analyzer names it, beside the sound model
EXPECTED = 0.03  # BirdNET-Analyzer's default
ALL_YEAR = -1


def week_of(day: date | None) -> int:
    """BirdNET has four weeks to a month."""
    return ALL_YEAR if day is None else 4 * (day.month - 1) + min(4, 1 + (day.day - 1) // 7)


@cache
def _range_model(named: Path | None) -> Any:
    if named and not (beside := sorted(named.parent.glob(OWN_COPY))):
        raise InputError(f"BirdNET's range model ({OWN_COPY}) is not beside {named.name}. Put it there.")
    try:
        path = (
            beside[-1]
            if named
            else import_extra("birdnet", "birdnet").load("geo", "2.4", "tf", library="litert").model_path
        )
        interpreter = import_extra("ai_edge_litert.interpreter", "birdnet").Interpreter(model_path=str(path))
        interpreter.allocate_tensors()
    except Exception as error:  # the makers' package passes on whatever its download raises
        raise InputError(
            f"BirdNET's range model could not be loaded ({type(error).__name__}). Connect to the internet once, "
            "or put a whole copy beside your own sound model."
        ) from error
    return interpreter


@cache
def expected_at(latitude: float, longitude: float, week: int, named: Path | None) -> Array:
    """A mask of the classes."""
    model = _range_model(named)
    model.set_tensor(model.get_input_details()[0]["index"], np.array([[latitude, longitude, week]], np.float32))
    model.invoke()
    return np.asarray(model.get_tensor(model.get_output_details()[0]["index"])[0] >= EXPECTED)
