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


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the optional '{extra}' extra, which is not installed. In gmil's folder, run "
            f'python run.py add {extra} (or pip install ".[{extra}]"), then start gmil again.'
        ) from error
