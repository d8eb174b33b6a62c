"""Every medium, way of cutting and embedder, by name. Each is imported only when it is first used.

Saved models depend on the values of their features. Code that would change them goes into a new class at the end
of the name's list: its place there, from 1, is the version that a model's recipe names.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from gmil_core.errors import InputError

if TYPE_CHECKING:
    from gmil_core.media.embedder import Embedder
    from gmil_core.media.medium import Medium
    from gmil_core.media.segmenter import Segmenter

MEDIA = {
    "audio": "gmil_core.media.audio.medium:AUDIO",
    "photo": "gmil_core.media.photo.medium:PHOTO",
    "table": "gmil_core.media.table.medium:TABLE",
}
TRUTH_READERS = {
    "audio": "gmil_core.media.audio.annotations.truth:read_truth",
    "photo": "gmil_core.media.photo.truth:read_truth",
    "table": "gmil_core.media.table.source:read_truth",
}
SEGMENTERS = {
    "windows": [
        "gmil_core.media.audio.segmenters.windows:Windows",
        "gmil_core.media.audio.segmenters.windows:WindowsWithTones",
    ],
    "syllables": ["gmil_core.media.audio.segmenters.syllables:Syllables"],
    "superpixels": [
        "gmil_core.media.photo.segmenters:FirstSuperpixels",
        "gmil_core.media.photo.segmenters:Superpixels",
    ],
    "grid": ["gmil_core.media.photo.segmenters:FirstGrid", "gmil_core.media.photo.segmenters:Grid"],
    "rows": ["gmil_core.media.table.medium:Rows"],
}
EMBEDDERS = {
    "builtin": ["gmil_core.media.embedder:BuiltIn"],
    "birdnet": [
        "gmil_core.media.audio.birdnet.embeddings:BirdNet",
        "gmil_core.media.audio.birdnet.activations:BirdNetMap",
    ],
    "dinov2": ["gmil_core.media.photo.dinov2:FirstDinov2", "gmil_core.media.photo.dinov2:Dinov2"],
}


@cache
def _instance(address: str) -> Any:
    return resolve_name(address)()


def _find(table: Mapping[str, Sequence[str]], what: str, name: str, version: int | None) -> Any:
    if name not in table:
        raise InputError(f"There are no '{name}' {what}. Choose one of {', '.join(table)}.")
    return _instance(table[name][(version or 0) - 1])


def medium_named(name: str) -> Medium:
    return resolve_name(MEDIA[name])


def segmenter_named(name: str, version: int | None = None) -> Segmenter:
    """The newest, unless a version is given."""
    return _find(SEGMENTERS, "segments", name, version)


def embedder_named(name: str, version: int | None = None) -> Embedder:
    """The newest, unless a version is given."""
    return _find(EMBEDDERS, "features", name, version)


def segmenters_for(medium: Medium) -> dict[str, Segmenter]:
    return {name: found for name in SEGMENTERS if (found := segmenter_named(name)).medium == medium}


def embedders_for(medium: Medium) -> dict[str, Embedder]:
    return {name: found for name in EMBEDDERS if (found := embedder_named(name)).suits(medium)}


def ways_to_cut_files() -> list[str]:
    return [name for name in SEGMENTERS if name != "rows"]


@cache
def media_by_suffix() -> dict[str, Medium]:
    return {f".{suffix}": medium for medium in map(medium_named, MEDIA) for suffix in medium.suffixes}
