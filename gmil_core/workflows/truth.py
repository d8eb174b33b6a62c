"""True segment labels, from timed annotations, masks or a table's class column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import find_column, read_bytes
from gmil_core.formats.feature_table import TABLE_SUFFIXES, FeatureTable
from gmil_core.formats.label_text import is_unknown
from gmil_core.formats.names import NameIndex
from gmil_core.formats.timed import Event, read_events
from gmil_core.media.folders import is_clutter
from gmil_core.media.photos import unpack_regions
from gmil_core.workflows.survey import Layout, Survey

MASK_SUFFIXES = (".png", ".tif", ".tiff", ".bmp")
UNNAMED_CLASS, ANY_BUT_BLACK = "unnamed", "not 0"
SLIVER_S = 1e-3


@dataclass(frozen=True)
class Truth:
    """``label`` takes a survey and the positive classes in lower case, and gives 1, 0 or UNKNOWN per segment."""

    classes: list[str]
    label: Callable[[Survey, Collection[str]], Array]

    def of(self, survey: Survey, positive: Sequence[str]) -> Array:
        return self.label(survey, self.checked(positive)).astype(np.int8)

    def checked(self, positive: Sequence[str]) -> set[str]:
        if not positive and len(self.classes) > 1 and ANY_BUT_BLACK not in self.classes:
            raise InputError(
                f"The truth has the classes {name_some(self.classes, 12)}. Say which are positive (--positive)."
            )
        known = {name.casefold() for name in self.classes}
        if strange := [name for name in positive if name.casefold() not in known]:
            raise InputError(
                f"The truth has no class {name_some(strange)}. Choose among {name_some(self.classes, 30)}."
            )
        return {name.casefold() for name in positive or self.classes[:1]}


def column_truth(table: FeatureTable, column: str) -> Truth:
    headers = list(table.others)
    if (found := find_column(headers, [column])) is None:
        raise InputError(
            f"The table has no column '{column}'. Its text columns are: {name_some(headers, 12) or 'none'}."
        )
    cells = table.others[headers[found]]
    folded, blank = np.array([cell.casefold() for cell in cells]), np.array([is_unknown(cell) for cell in cells])
    return Truth(
        sorted(set(cells[~blank])), lambda _, positive: np.where(blank, UNKNOWN, np.isin(folded, list(positive)))
    )


def _files_in(path: Path, suffixes: Sequence[str]) -> dict[str, Path]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path of the truth.")
    named = (
        {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*"))}
        if path.is_dir()
        else {path.name: path}
    )
    return {name: file for name, file in named.items() if file.suffix.lower() in suffixes and not is_clutter(name)}


def _file_meant(name: str, index: NameIndex) -> str | None:
    """`rec1.Table.1.selections.txt` is about `rec1.wav`."""
    while "." in name.rpartition("/")[2]:
        if found := index.find(name := name.rpartition(".")[0], "The truth"):
            return found
    return None


def _no_match(path: Path, names: Sequence[str]) -> InputError:
    return InputError(
        f"Nothing in {path.name} matches a file. Name each after its file, such as {name_some(names, 2)}."
    )


def timed_truth(path: Path, names: Sequence[str], column: str | None) -> Truth:
    """A recording with no table of its own is unknown; one that a single sheet for all leaves out holds nothing."""
    index, events = NameIndex(names), defaultdict[str, list[Event]](list)
    tables = _files_in(path, TABLE_SUFFIXES)
    for title, table in tables.items():
        own, matched = _file_meant(title, index), False
        if own:
            events[own] += []
        for event in read_events(read_bytes(table), title, column):
            if name := (index.find(event.file, title) if event.file else None) or (None if event.file else own):
                events[name].append(event)
                matched = True
        if matched and not own and len(tables) == 1:
            events.update({name: [] for name in names if name not in events})
    if not events:
        raise _no_match(path, names)

    def label(survey: Survey, positive: Collection[str]) -> Array:
        layout, truth = survey.layout, np.full(len(survey.layout.boxes), UNKNOWN)
        for file, name in enumerate(layout.names):
            if name in events:
                wanted = [event for event in events[name] if (event.name or UNNAMED_CLASS).casefold() in positive]
                truth[layout.rows(file)] = _touched(
                    layout.boxes[layout.rows(file)], wanted, survey.describer.settings.segments
                )
        return truth

    return Truth(sorted({event.name or UNNAMED_CLASS for each in events.values() for event in each}), label)


def _touched(boxes: Array, events: Sequence[Event], segments: str) -> Array:
    """A window is positive if it overlaps an event at all; a syllable, if by half of the shorter of the two."""
    start, end, low, high = boxes.T
    touched = np.zeros(len(boxes), bool)
    for event in events:
        overlap = np.minimum(end, event.end_s) - np.maximum(start, event.start_s)
        length = event.end_s - event.start_s
        needed = np.minimum(end - start, length) / 2 if segments == "syllables" else min(SLIVER_S, length)
        touched |= (overlap >= needed) & (low < event.high_hz) & (event.low_hz < high)
    return touched


def _read_mask(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("L") if image.mode in ("1", "RGB", "RGBA", "LA") else image.copy()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path.name} cannot be read. Save it again as PNG.") from error


@lru_cache(maxsize=50_000)  # the Compare page lists the classes at every click
def _mask_values(path: Path, modified_ns: int) -> list[int]:
    return list(np.unique(np.asarray(_read_mask(path))).tolist())


def _mask_shares(layout: Layout, file: int, path: Path, positive: Collection[str]) -> Array:
    mask, regions, size = _read_mask(path), unpack_regions(layout.regions[file]), tuple(map(int, layout.extents[file]))
    if abs(mask.width / mask.height * size[1] / size[0] - 1) > 0.02:
        raise InputError(
            f"The mask {path.name} is {mask.size}, but its upright photo is {size}. Make them the same shape."
        )
    values = np.asarray(mask.resize(regions.shape[::-1], Image.Resampling.NEAREST))
    inside = values != 0 if ANY_BUT_BLACK in positive else np.isin(values, [int(name) for name in positive])
    return np.bincount(regions.ravel(), inside.ravel()) / np.bincount(regions.ravel())


def mask_truth(path: Path, names: Sequence[str]) -> Truth:
    """A segment is positive if more than half of its pixels are. The classes are the masks' pixel values."""
    index = NameIndex(names)
    masks = {
        name: file for title, file in _files_in(path, MASK_SUFFIXES).items() if (name := _file_meant(title, index))
    }
    if not masks:
        raise _no_match(path, names)
    values = {value for file in masks.values() for value in _mask_values(file, file.stat().st_mtime_ns)}

    def label(survey: Survey, positive: Collection[str]) -> Array:
        layout, truth = survey.layout, np.full(len(survey.layout.boxes), UNKNOWN)
        for file, name in enumerate(layout.names):
            if name in masks:
                truth[layout.rows(file)] = _mask_shares(layout, file, masks[name], positive) > 0.5
        return truth

    return Truth([ANY_BUT_BLACK, *(str(int(value)) for value in sorted(values))], label)
