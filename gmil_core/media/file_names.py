"""Matching a name as someone typed it to the file that they meant."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from gmil_core.errors import InputError, name_some
from gmil_core.media.folders import medium_of

Parts = tuple[str, ...]


def _parts(name: str) -> Parts:
    folded = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    return tuple(part.strip() for part in folded.split("/") if part.strip() not in ("", "."))


def _without_suffix(parts: Parts) -> Parts:
    return (*parts[:-1], parts[-1].rpartition(".")[0]) if parts and medium_of(parts[-1]) else parts


class NameIndex:
    """Finds a file by its relative path, then by a unique ending, whatever the slashes, case or extension."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._whole: dict[Parts, set[str]] = defaultdict(set)
        self._endings: dict[Parts, set[str]] = defaultdict(set)
        for name in self._exact:
            for parts in {_parts(name), _without_suffix(_parts(name))}:
                self._whole[parts].add(name)
                for start in range(1, len(parts)):
                    self._endings[parts[start:]].add(name)

    def find(self, typed: str, where: str) -> str | None:
        """The file meant, or None. ``where`` names the row, for the error if several files fit."""
        if typed in self._exact:
            return typed
        parts = _parts(typed)
        # The typed name may be shorter than the file's path, or longer, as a full path on another computer is.
        attempts = [self._whole.get(parts), self._endings.get(parts)]
        attempts += [self._whole.get(parts[start:]) for start in range(1, len(parts))]
        attempts += [self._endings.get(parts[start:]) for start in range(1, len(parts) - 1)]
        fits = next((found for found in attempts if found), None)
        if fits and len(fits) > 1:
            raise InputError(
                f"{where}: '{typed}' fits {len(fits)} files: {name_some(sorted(fits))}. "
                "Write the name with its folder and extension."
            )
        return next(iter(fits)) if fits else None

    def is_exact(self, typed: str, name: str) -> bool:
        """Whether the match took no dropping of folders from the typed name."""
        return len(_parts(typed)) <= len(_parts(name))
