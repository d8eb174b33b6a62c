"""Rows that speak of a stretch of a recording, or of a point in a photo."""

from __future__ import annotations

from collections.abc import Mapping

from gmil_core.errors import InputError
from gmil_core.formats.cells import is_unknown, to_number
from gmil_core.media.folders import medium_of

STRETCH = ("start_s", "end_s")
POINT = ("x", "y")
Place = tuple[float, ...]


def place_in(cells: Mapping[str, str], file: str, where: str) -> Place:
    """``cells`` are a row's, by place column. With none filled, the row speaks of the whole file."""
    place: Place = ()
    for pair in (STRETCH, POINT):
        texts = [cells.get(name, "") for name in pair]
        if all(map(is_unknown, texts)):
            continue
        names = " and ".join(pair)
        medium = medium_of(file)
        if not medium or tuple(medium.place_columns[:2]) != pair:
            raise InputError(f"{where}, has {names}, which '{file}' cannot have. Leave them blank.")
        if any(map(is_unknown, texts)):
            raise InputError(f"{where}, has only one of {names}. Fill in both, or neither.")
        place = tuple(number for text in texts if (number := to_number(text)) is not None and number >= 0)
        if len(place) < len(pair):
            raise InputError(f"{where}: {names} must be numbers from 0 up, not '{texts[0]}' and '{texts[1]}'.")
        if pair == STRETCH and place[1] <= place[0]:
            raise InputError(f"{where}, ends at {texts[1]}, which is not after its start at {texts[0]}. Correct it.")
    return place
