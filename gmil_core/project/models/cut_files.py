"""A project's files as a job once cut them, and how today's statements and files are matched to those."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gmil_core.bags import Array
from gmil_core.by_identity import ByIdentity
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import FileRef
from gmil_core.labels.verdicts import SegmentAnswers, answer_segments
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.sources.source import Source
from gmil_core.project.files.inventory import Inventory, file_index, look
from gmil_core.project.labelling.labels import labelling_of
from gmil_core.project.project import Project
from gmil_core.project.species import Species


def segments_from(medium: Medium, names: list[str], arrays: Mapping[str, Array]) -> Segments:
    regions = np.split(arrays["regions"], arrays["region_ends"][:-1]) if "regions" in arrays else ()
    return Segments(
        medium, names, arrays["offsets"], arrays["boxes"], arrays["extents"], regions, arrays.get("spectra")
    )


class CutFiles:
    """The files keep the names that they had then. ``contents`` has their digests, by which statements find them."""

    segments: Segments
    contents: Mapping[str, str]

    def files(self, project: Project) -> FileIndex:
        return file_index(project.ledger, ByIdentity(self.contents))

    def of_file(self, file: FileRef) -> Segments | None:
        """Unless it was not cut, or has other content now."""
        if self.contents.get(file.name) != file.content or file.name not in self.segments.names:
            return None
        return self.segments.of_file(self.segments.names.index(file.name))

    def labelling(self, species: Species) -> Labelling:
        return labelling_of(species, self.contents)

    def answers(self, species: Species) -> SegmentAnswers:
        project = species.project
        return answer_segments(self.segments, self.files(project), project.ledger.verdicts(species.id))

    def source(self, project: Project) -> Source:
        """The files under their names of the time, wherever they are now. A replaced file is absent."""
        inventory = look(project)
        return _as_named_then(ByIdentity(self.contents), inventory, inventory.index)


@lru_cache(maxsize=4)
def _as_named_then(contents: ByIdentity[Mapping[str, str]], inventory: Inventory, index: FileIndex) -> Source:
    if not inventory.source.paths or contents.thing == inventory.contents:
        return inventory.source
    found = {name: index.find(FileRef(name, content)) for name, content in contents.thing.items()}
    paths = {name: inventory.source.paths[present] for name, present in found.items() if present}
    return replace(inventory.source, paths=paths, absent=tuple(name for name in found if name not in paths))
