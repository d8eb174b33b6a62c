"""Cover scales: the range of percent that each class stands for."""

from __future__ import annotations

ABSENT = {"0": (0, 0), ".": (0, 0), "-": (0, 0)}
SCALES: dict[str, dict[str, tuple[float, float]]] = {
    "braun-blanquet": {
        **ABSENT,
        "r": (0, 1),
        "+": (0, 5),
        "1": (0, 5),
        "2m": (0, 5),
        "2a": (5, 12.5),
        "2b": (12.5, 25),
        "2": (5, 25),
        "3": (25, 50),
        "4": (50, 75),
        "5": (75, 100),
    },
    "domin": {
        **ABSENT,
        "+": (0, 4),
        "1": (0, 4),
        "2": (0, 4),
        "3": (0, 4),
        "4": (4, 10),
        "5": (10, 25),
        "6": (25, 33),
        "7": (33, 50),
        "8": (50, 75),
        "9": (75, 90),
        "10": (90, 100),
    },
    "daubenmire": {
        **ABSENT,
        "1": (0, 5),
        "2": (5, 25),
        "3": (25, 50),
        "4": (50, 75),
        "5": (75, 95),
        "6": (95, 100),
    },
    # The letters have no agreed percentages. These are the ranges in common use.
    "dafor": {**ABSENT, "r": (0, 10), "o": (10, 25), "f": (25, 50), "a": (50, 75), "d": (75, 100)},
}
HIGHEST_CLASS = 10
# What only a cover scale would write.
SCALE_SIGNS = {code for classes in SCALES.values() for code in classes if not code.isdigit()} - {*ABSENT, *"dafo"}
COVER_RANGES = {f"{low:g}-{high:g}" for classes in SCALES.values() for low, high in classes.values() if high >= 25}
