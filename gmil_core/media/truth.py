"""True segment labels, and finding the files that hold them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, Message, Option, count_of, name_some
from gmil_core.media.catalog import TRUTH_READERS
from gmil_core.media.medium import Segments
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.folders import is_clutter
from gmil_core.media.sources.source import Source

ENDING = re.compile(r"[-_ ](labels?|annotations?|selections?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Truth:
    """``label`` takes segments and the positive classes in lower case, and gives 1, 0 or UNKNOWN per segment."""

    classes: list[str]
    label: Callable[[Segments, Segmenter, Collection[str]], Array]
    first_is_default: bool = False
    unmatched: Sequence[str] = ()  # the files that it is about, but that are not there

    @property
    def unmatched_in_words(self) -> str:
        if not self.unmatched:
            return ""
        names = count_of(len(self.unmatched), "name")
        return f"Not used: the truth about {names} that no file has ({name_some(self.unmatched)})."

    def of(self, segments: Segments, segmenter: Segmenter, positive: Sequence[str]) -> Array:
        return self.label(segments, segmenter, self.checked(positive)).astype(np.int8)

    def checked(self, positive: Sequence[str]) -> set[str]:
        if not positive and len(self.classes) > 1 and not self.first_is_default:
            raise InputError(
                Message(
                    f"The truth has the classes {name_some(self.classes, 12)}. Say which are positive with ",
                    Option("--positive"),
                    ".",
                )
            )
        known = {name.casefold() for name in self.classes}
        if strange := [name for name in positive if name.casefold() not in known]:
            raise InputError(
                f"The truth has no class {name_some(strange)}. Choose among {name_some(self.classes, 30)}."
            )
        return {name.casefold() for name in positive or self.classes[:1]}


def read_truth(source: Source, path: Path | None, column: str | None) -> Truth | None:
    """None if neither argument names any."""
    return resolve_name(TRUTH_READERS[source.medium.name])(source, path, column)


def truth_files(path: Path, suffixes: Sequence[str]) -> dict[str, Path]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path of the truth.")
    named = (
        {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*"))}
        if path.is_dir()
        else {path.name: path}
    )
    return {name: file for name, file in named.items() if file.suffix.lower() in suffixes and not is_clutter(name)}


def stem_that_fits(name: str, index: NameIndex) -> str | None:
    """`rec1.Table.1.selections.txt` and `rec1_labels.txt` are about `rec1.wav`."""
    while "." in name.rpartition("/")[2]:
        name = name.rpartition(".")[0]
        for stem in (name, ENDING.sub("", name)):
            if index.fits(stem):
                return stem
    return None


def file_meant(name: str, index: NameIndex) -> str | None:
    return index.find(stem, "The truth") if (stem := stem_that_fits(name, index)) else None


def no_match(path: Path, names: Sequence[str]) -> InputError:
    return InputError(
        f"Nothing in {path.name} matches a file. Name each after its file, such as {name_some(names, 2)}."
    )


def refuse_column(column: str | None) -> None:
    if column:
        raise InputError(
            Message(
                "Recordings and photos have no columns. Give timed annotations or masks with ", Option("--truth"), "."
            )
        )
