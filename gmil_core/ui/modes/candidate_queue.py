"""The modes for BirdNET's candidates. They need no model, and no segments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from gmil_core.bags import Array
from gmil_core.media.cut_settings import CutSettings
from gmil_core.pipeline.checking.birdnet_candidates import Candidates
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.species import Species
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.mode import Mode


class CandidateMode(Mode):
    """With ``site_days``, a yes settles its site and day."""

    def __init__(
        self,
        species: Species,
        inventory: Inventory,
        settings: CutSettings,
        candidates: Candidates,
        rows: Array,
        site_days: SiteDays | None,
        **scene: object,
    ) -> None:
        super().__init__(species, settings, inventory.index.contents, history="candidates", **scene)
        self._inventory = inventory
        self._candidates = candidates
        self._rows = rows
        self._visits = site_days
        self.show_other_species()
        self.servers |= {"items": self._items, "answers": self._answers}

    @property
    def paths(self) -> Mapping[str, Path]:
        return self._inventory.source.paths

    def _said_reader(self) -> Callable[[str, float, float], Json]:
        read = self.stretch_reader(self._inventory.index)
        return lambda name, start, end: read(name, self._candidates.extents[name][1], start, end)

    def _answers(self, want: Json) -> Json:
        read = self._said_reader()
        known = self._candidates.extents  # Undo can bring back one from results that have been removed
        return {
            "segments": [
                [read(name, *map(float, times.split()))] if name in known else None for name, (times,) in want["of"]
            ]
        }

    def _items(self, want: Json) -> Json:
        read = self._said_reader()
        site_days = self._visits
        numbers = {name: number for number, name in enumerate(site_days.names)} if site_days else {}
        items = []
        for each in self._candidates.table.iloc[self._rows[want["start"] :][: want["count"]]].itertuples():
            file = self.described(each.file, self._candidates.extents[each.file])
            stretch = read(each.file, each.start_s, each.end_s)
            item = {"file": file, "segments": [stretch], "example": stretch["box"][:2], "group": None}
            about = [f"BirdNET: {each.common}, confidence {each.confidence:.2f}"]
            if site_days:
                about.append(site_days.in_words(numbers[each.file]))
                item["group"] = int(site_days.site_day_numbers[numbers[each.file]])
            items.append(item | {"box": [each.start_s, each.end_s, *file["band"]], "about": about})
        return {"items": items, "remaining": len(self._rows) - want["start"] - len(items)}
