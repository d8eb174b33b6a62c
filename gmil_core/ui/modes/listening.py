"""The mode for labelling whole files by ear or eye. It needs no model, and no segments."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from gmil_core.labels.labelling import Labelling
from gmil_core.labels.statements import FileRef
from gmil_core.labels.text import UNMARKED
from gmil_core.media.cut_settings import CutSettings
from gmil_core.pipeline.checking.labelling_order import tally
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.labelling.labels import labelling_of, segment_checks
from gmil_core.project.project import UNNAMED
from gmil_core.project.species import Species
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.mode import Mode, scene_id

FILES_FOR_DEFAULTS = 30


def settings_before_cutting(inventory: Inventory) -> CutSettings:
    medium = inventory.source.medium
    paths = list(inventory.source.of_medium(medium).values())
    return medium.with_defaults(inventory.project.cut_settings(medium), paths[:: -(-len(paths) // FILES_FOR_DEFAULTS)])


def places_in(species: Species, said: Labelling, file: FileRef) -> list[Json]:
    """A stretch that was drawn as a box has its `band`."""
    typed = species.project.ledger.typed(species.id)
    bands = {
        each.within: each.band_hz
        for each in typed
        if file.name == each.file.name or file.content == each.file.content != ""
    }
    return [
        {"place": place, "present": label.present} | ({"band": bands[place]} if bands.get(place) else {})
        for (_, place), label in said.in_files([file.name]).items()
        if label != UNMARKED
    ]


class ListenMode(Mode):
    """It starts with the order of ``names``, and now and then asks what is ``offered`` by the labels since."""

    def __init__(
        self,
        species: Species,
        inventory: Inventory,
        settings: CutSettings,
        names: Sequence[str],
        offered: Callable[[], list[str]],
    ) -> None:
        identity = scene_id("listen", species, settings, sorted(names))
        super().__init__(species, settings, inventory.index.contents, id=identity, mode="listen")
        self.scene |= {"bareNumber": self.view.bare_number, "target": species.name}
        self._source = inventory.source
        self._names = names
        self.servers |= {"files": lambda want: {"names": list(names)}, "file": self._file}
        self.servers["offered"] = lambda want: {"names": offered()}

    @property
    def paths(self) -> Mapping[str, Path]:
        return self._source.paths

    def _progress(self, said: Labelling) -> Json:
        files = self.species.project.ledger.index(self.contents)
        counted = tally(self._names, said, segment_checks(self.species, files))
        return {
            "tally": f"{counted.yes:,} with it, {counted.no:,} without, {counted.unlabelled:,} not labelled.",
            "advice": counted.advice,
            "enough": counted.enough,
        }

    def _every_species(self, name: str) -> list[Json]:
        """What each has for this file: its label, and whether a place in it is a yes."""
        said = {each: labelling_of(each, self.contents) for each in Species.all_of(self.species.project)}
        return [
            {
                "name": each.name,
                "label": label.spelled_out if (label := own.labels.get(name)) else "",
                "present": bool(label and label.present),
                "hasPlace": any(placed.present for placed in own.in_files([name]).values()),
            }
            for each, own in said.items()
            if each.name != UNNAMED
        ]

    def _file(self, want: Json) -> Json:
        name = want["file"]
        said = labelling_of(self.species, self.contents)
        label = said.labels.get(name)
        return {
            "file": self.described(name, self.view.extent_of(partial(self.path, name), self.settings)),
            "label": label.spelled_out if label else "",
            "absent": bool(label and not label.present),
            "within": places_in(self.species, said, FileRef(name, self.contents[name])),
            "everySpecies": self._every_species(name),
            "summary": f"Looking for {self.scene['target']}",
            "progress": self._progress(said),
        }
