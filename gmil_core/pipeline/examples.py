"""Describing an example that is not one of the survey's files."""

from __future__ import annotations

from pathlib import Path

from gmil_core.errors import InputError, UnusableFileError
from gmil_core.media.extractor import Extractor
from gmil_core.media.folders import medium_of
from gmil_core.media.medium import Medium
from gmil_core.media.segments import FileSegments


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
