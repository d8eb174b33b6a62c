"""MegaDetector's results. They are candidates to check, and never labels."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
import numpy as np
import pandas as pd

from gmil_core.errors import InputError, UnusableFileError, count_of, name_some
from gmil_core.formats.cells import decode
from gmil_core.media.photo.pictures import upright_size
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source

ANIMAL = "animal"
USUAL_THRESHOLD = 0.2  # version 5's, for results that state none
COLUMNS = ["file", "x", "y", "species", "confidence", "box_left", "box_top", "box_right", "box_bottom"]


@dataclass
class _Detection:
    """``bbox`` is left, top, width and height, as shares of the upright photo."""

    category: str | int
    conf: float
    bbox: tuple[float, float, float, float]
    classifications: list[tuple[str | int, float]] | None = None


@dataclass
class _Image:
    file: str
    detections: list[_Detection] | None = None
    failure: str | None = None


@dataclass
class _Detector:
    typical_detection_threshold: float = USUAL_THRESHOLD


@dataclass
class _Info:
    detector_metadata: _Detector | None = None


@dataclass
class _Results:
    images: list[_Image]
    detection_categories: dict[str, str]
    classification_categories: dict[str, str] | None = None
    info: _Info = field(default_factory=_Info)

    @property
    def threshold(self) -> float:
        return (self.info.detector_metadata or _Detector()).typical_detection_threshold

    def animals(self, image: _Image) -> Iterator[tuple[_Detection, str]]:
        """Each with the classifier's best guess, if there is one."""
        for each in image.detections or ():
            kind = self.detection_categories.get(str(each.category))
            if kind not in (None, "person", "vehicle", "empty") and each.conf >= self.threshold:
                best, _ = max(each.classifications or [("", 0)], key=lambda pair: pair[1])
                yield each, (self.classification_categories or {}).get(str(best)) or str(kind)


def is_json(content: bytes) -> bool:
    """In UTF-8 or UTF-16."""
    start = content[:200].removeprefix(codecs.BOM_UTF8).strip(b"\xff\xfe").replace(b"\0", b"")
    return start.lstrip().startswith((b"{", b"["))


def read_detections(content: bytes, title: str, source: Source) -> tuple[pd.DataFrame, list[str]]:
    """A row for each animal, at the middle of its box; and notes on what was left out."""
    try:
        results = msgspec.json.decode(decode(content, title), type=_Results, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{title} is not in MegaDetector's format ({error}). Give the JSON file that its run_detector_batch, "
            "AddaxAI or SpeciesNet's converter wrote."
        ) from error
    index = NameIndex(source.paths)
    rows = []
    unused = []
    for image in results.images:
        size = None
        if not image.failure and image.detections is not None and (name := index.find(image.file, title)):
            if not (animals := list(results.animals(image))):
                continue
            with suppress(UnusableFileError, OSError):
                size = np.array(upright_size(source.paths[name]))
        if size is None:
            unused.append(image.file)
            continue
        for each, species in animals:
            corners = np.clip(np.cumsum(np.reshape(each.bbox, (2, 2)), axis=0) * size, 0, size)
            middle = np.minimum(corners.mean(axis=0), size - 1).astype(int)
            rows.append((name, *middle, species, each.conf, *corners.round().astype(int).ravel()))
    if len(unused) == len(results.images):
        raise InputError(
            f"{title} has no results for these photos. It has {name_some(unused) or 'none'}; "
            f"the files are {name_some(source.names)}."
        )
    notes = [f"From {title}, animals with a confidence of {results.threshold:g} or more are listed."]
    if unused:
        notes.append(
            f"Left out, as MegaDetector failed on them or they are no usable photos here: "
            f"{count_of(len(unused), 'file')} ({name_some(unused)})."
        )
    return pd.DataFrame(rows, columns=COLUMNS), notes
