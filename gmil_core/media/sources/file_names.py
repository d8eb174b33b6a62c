"""Matching a name as someone typed it to the file that they meant."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from gmil_core.errors import InputError, name_some
from gmil_core.media.medium import Medium
from gmil_core.media.sources.folders import medium_of

Parts = tuple[str, ...]
# Formats that people convert before we see them, each with a suffix of the same medium.
CONVERTED = dict.fromkeys(["wac", "w4v", "zc", "sud"], "wav") | dict.fromkeys(
    ["cr2", "cr3", "nef", "arw", "dng"], "jpg"
)
# As BirdNET-Analyzer sorts them: the confidence, a number, the recording's name, and the start and end in it.
REVIEWED_CLIP = re.compile(
    r"(?P<species>[^/]+)/(?P<answer>(?i:positive|negative))/[01]\.\d+_\d+_(?P<recording>[^/]+)_[\d.]+s_[\d.]+s\.\w+$"
)


def _parts(name: str) -> Parts:
    folded = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    return tuple(part.strip() for part in folded.split("/") if part.strip() not in ("", "."))


def _without_suffix(parts: Parts) -> Parts:
    return (*parts[:-1], parts[-1].rpartition(".")[0]) if parts and medium_of(parts[-1]) else parts


def _medium_named(name: str) -> Medium | None:
    stem, _, suffix = name.strip().casefold().rpartition(".")
    return medium_of(f"x.{CONVERTED.get(suffix, suffix)}") if stem and suffix.isalnum() else None


def has_media_suffix(name: str) -> bool:
    return _medium_named(name) is not None


def stems_of(names: pa.Array) -> pa.Array:
    """Rough keys for many names at once. A name can mean a file only if their keys are equal."""
    paths = pc.utf8_rtrim(pc.replace_substring(names, "\\", "/"), "/ ")
    parts = pc.split_pattern(paths, "/", max_splits=1, reverse=True)
    last = parts.flatten().take(pc.subtract(parts.offsets[1:], 1))
    stems = pc.list_element(pc.split_pattern(last, ".", max_splits=1), 0)
    # Through capitals, so that the Greek sigmas and the sharp s fold as `casefold` has them.
    folded = pc.replace_substring(pc.utf8_lower(pc.utf8_upper(pc.utf8_normalize(stems, "NFD"))), "ß", "ss")
    return pc.utf8_trim(pc.utf8_trim_whitespace(folded), "' \u200b\ufeff\x1a")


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

    def _ending_in(self, parts: Parts) -> set[str]:
        # The typed name may be shorter than the file's path, or longer, as a full path on another computer is.
        attempts = [self._whole.get(parts), self._endings.get(parts)]
        attempts += [self._whole.get(parts[start:]) for start in range(1, len(parts))]
        attempts += [self._endings.get(parts[start:]) for start in range(1, len(parts) - 1)]
        return next((found for found in attempts if found), set())

    def fits(self, typed: str) -> set[str]:
        """The files that the name could mean. Failing all else, copies converted to another format."""
        if typed in self._exact:
            return {typed}
        parts = _parts(typed)
        if (found := self._ending_in(parts)) or not parts or not (medium := _medium_named(parts[-1])):
            return found
        copies = self._ending_in((*parts[:-1], parts[-1].rpartition(".")[0]))
        return {name for name in copies if medium_of(name) == medium}

    def find(self, typed: str, where: str) -> str | None:
        """The file meant, or None. ``where`` names the row, for the error if several files fit."""
        fits = self.fits(typed)
        if len(fits) > 1:
            raise InputError(
                f"{where}: '{typed}' fits {len(fits)} files: {name_some(sorted(fits))}. "
                "Write the name with its folder and extension."
            )
        return next(iter(fits)) if fits else None

    def folders_dropped(self, typed: str, name: str) -> Parts:
        """Those of the typed name that lie above the file's own path."""
        return _parts(typed)[: -len(_parts(name))]

    def is_exact(self, typed: str, name: str) -> bool:
        """Whether the match took no dropping of folders from the typed name, and no change of format."""
        own = _parts(name)
        return not self.folders_dropped(typed, name) and _parts(typed)[-1] in (own[-1], _without_suffix(own)[-1])
