"""The other species' marks and verdicts, for the file that is in view."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from gmil_core.bags import UNKNOWN
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import spot_of
from gmil_core.media.medium import Medium
from gmil_core.project.models.other_species import FileMarker
from gmil_core.project.models.runs import all_runs
from gmil_core.project.species import Species
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.widgets import kept


class OtherSpecies:
    def __init__(self, species: Species, medium: Medium, contents: Mapping[str, str]) -> None:
        self._project = species.project
        self._others = [each for each in Species.all_of(species.project) if each != species]
        self._medium = medium
        self._contents = contents

    @property
    def listed(self) -> list[Json]:
        return [{"id": each.id, "name": each.name} for each in self._others]

    @cached_property
    def _files(self) -> FileIndex:
        return self._project.ledger.index(self._contents)

    @cached_property
    def _markers(self) -> dict[Species, FileMarker]:
        runs = {each: run for each, run in all_runs(self._project).items() if each in self._others}
        runs = {each: run for each, run in runs.items() if run.segments.medium == self._medium}
        # Working out every species' labels takes a while in a large survey, and verdicts do not change them.
        labels = [each.id for each in self._project.ledger.statements if not isinstance(each, Verdict)]
        chosen = [each.settings for each in runs]
        identity = (
            runs,
            labels,
            [(each.cutoff, each.cutoff_from_precision and each.precision_percent) for each in chosen],
        )
        return kept("other species", identity, lambda: {each: FileMarker(each, run) for each, run in runs.items()})

    def _marks(self, species: Species, want: Json, verdicts: list[Verdict]) -> list[Json]:
        marker = self._markers.get(species)
        if not marker or not (found := marker.marks(self._files.ref(want["file"]), verdicts)):
            return []
        one, marked = found
        numbers = np.intersect1d(VIEWS[self._medium].in_span(one, want["span"]), np.flatnonzero(marked))
        return [{"number": number, "box": one.boxes[number].tolist()} for number in numbers.tolist()]

    def serve(self, want: Json) -> Json:
        given = self._project.ledger.verdicts_on(want["file"], self._files)
        found = {}
        for species in self._others:
            own = [each for each in given if each.species == species.id]
            latest = {spot_of(want["file"], each.place): each for each in own}
            found[species.id] = {
                "marks": self._marks(species, want, own),
                "verdicts": [
                    {"number": each.place.number, "box": each.place.box, "answer": each.answer}
                    for each in latest.values()
                    if each.answer != UNKNOWN
                ],
            }
        return {"species": found}
