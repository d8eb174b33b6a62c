"""An example of the target, which need not be in one of the survey's files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Blocks
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.local_labels import LocalLabels, Place
from gmil_core.media.extractor import Extractor
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.segments import FileSegments
from gmil_core.media.sources.folders import medium_of


@dataclass(frozen=True)
class Example:
    """The ``place`` is a recording's ``(start_s, end_s)``, perhaps with ``low_hz, high_hz``; a photo's ``(x, y)``,
    perhaps with ``width, height``; or a table's first and last segment. An empty place is the whole file.
    """

    name: str
    file: FileSegments
    place: Place = ()

    def settled(self, one: Segments) -> LocalLabels:
        """As a yes on the segments there."""
        inside = one.medium.overlap_with(one, self.place) > 0 if self.place else np.ones(len(one.boxes), bool)
        if not inside.any():
            raise InputError(f"No segment of '{self.name}' lies there. Select more, or cut the files another way.")
        number = np.where(inside, 0, UNKNOWN)
        return LocalLabels(
            no_verdicts(one), Blocks(number, np.where(inside, 1, UNKNOWN), np.full_like(number, UNKNOWN))
        )


def check_kind(medium: Medium, name: str) -> None:
    if not medium.suffixes:
        raise InputError(f"'{name}' is not in the {medium.noun}. Choose one of its bags as the example.")
    if medium_of(name) != medium:
        raise InputError(
            f"The example '{name}' is not a {medium.noun}, as the files to search are. Choose one that is."
        )


def describe_example(extractor: Extractor, name: str, path: Path) -> FileSegments:
    check_kind(extractor.settings.medium, name)
    try:
        return extractor.describe(path)
    except UnusableFileError as error:
        raise InputError(f"The example '{name}' cannot be used. {error}") from error
