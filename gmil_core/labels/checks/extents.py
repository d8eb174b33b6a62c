"""Whether a place lies within its file, by the file's header alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from gmil_core.errors import UnusableFileError
from gmil_core.labels.local_labels import Place
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.medium import Medium
from gmil_core.media.photo.pictures import upright_size
from gmil_core.media.sources.source import Source

OVERHANG_S = 3.0  # BirdNET's last stretch runs past the end of a recording


def outside_test(source: Source, medium: Medium) -> Callable[[str, Place], str]:
    """Gives the cause and the mend if a place is not within the file of that name, and otherwise a blank."""
    paths = source.of_medium(medium)

    @cache
    def extent(name: str) -> tuple[float, ...]:
        try:
            return (Recording(paths[name]).duration_s,) if medium.in_sequence else upright_size(paths[name])
        except (KeyError, UnusableFileError, OSError):  # the file will be skipped, with its reason
            return ()

    def why_outside(name: str, place: Place) -> str:
        if not (size := extent(name)):
            return ""
        if medium.in_sequence and (place[0] >= size[0] or place[1] > size[0] + OVERHANG_S):
            return (
                f"{place[0]:g} to {place[1]:g} s is outside '{name}', which lasts {size[0]:.2f} s. "
                "Give seconds from the start of that file."
            )
        if not medium.in_sequence and not (0 <= place[0] < size[0] and 0 <= place[1] < size[1]):
            return (
                f"the point {place[0]:g}, {place[1]:g} is outside '{name}', which is {size[0]} by {size[1]} pixels. "
                "Count from the top left corner of the upright photo."
            )
        return ""

    return why_outside
