"""The errors that users are meant to read, and helpers to word them."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the mend."""


class UnusableFileError(InputError):
    """One recording or photo cannot be used. The run goes on without it."""


def name_some(names: Iterable[object], most: int = 3) -> str:
    """List the first few names: ``'a', 'b', 'c' and 4 more``."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def count_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sizes_in_words(larger: float, smaller: float) -> tuple[str, str]:
    """Two numbers of bytes in one unit, with as many decimals as it takes to tell them apart."""
    unit, scale = next(
        each for each in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3), ("bytes", 1)) if max(smaller, 1) >= each[1]
    )
    for decimals in range(10):
        texts = (f"{larger / scale:,.{decimals}f} {unit}", f"{smaller / scale:,.{decimals}f} {unit}")
        if texts[0] != texts[1] and abs(round(smaller / scale, decimals) * scale - smaller) <= 0.05 * smaller:
            break
    return texts


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the optional '{extra}' extra, which is not installed. In gmil's folder, run "
            f'python run.py add {extra} (or pip install ".[{extra}]"), then start gmil again.'
        ) from error
