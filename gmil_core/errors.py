"""The errors that users are meant to read, and helpers to word them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

MOST_LISTED = 50


@dataclass(frozen=True)
class Option:
    """Something that the user can set: a flag on the command line, and a control in the app."""

    flag: str
    example: str = ""

    def __str__(self) -> str:
        return f"{self.flag} {self.example}".strip()


@dataclass(frozen=True)
class Frequency:
    hz: float

    def __str__(self) -> str:
        return f"{self.hz:,g} Hz"


class Message(str):
    """Text in the command line's words. It keeps its ``parts``, so that the app can word them in its own way."""

    parts: tuple[object, ...]

    def __new__(cls, *parts: object) -> Message:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(each for part in parts for each in parts_of(part))
        return message

    def __str__(self) -> str:
        return self  # so that str(error) keeps the parts


def parts_of(text: object) -> tuple[object, ...]:
    text = str(text) if isinstance(text, Exception) else text
    return text.parts if isinstance(text, Message) else (text,)


def sentences(*texts: object) -> Message:
    """Joined by spaces, leaving out the blank ones."""
    return Message(*[part for text in texts if text for part in (" ", text)][1:])


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the mend."""


class UnusableFileError(InputError):
    """One recording or photo cannot be used. The run goes on without it."""


def refuse_all(problems: Sequence[str]) -> None:
    """All at once, so that a sheet can be mended in one go."""
    if len(problems) > 1:
        more = "There are more; these are the first." if len(problems) >= MOST_LISTED else ""
        raise InputError(sentences("Several rows cannot be read.", *problems[:MOST_LISTED], more))
    if problems:
        raise InputError(problems[0])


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
