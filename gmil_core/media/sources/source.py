"""The files that a user points to, by name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from gmil_core.bags import Bags
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.media.catalog import media_by_suffix
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.sources.folders import list_folder, medium_of

PLOTS = r"(?i)(.*/)?plots\.(gpkg|geojson|shp)"


@dataclass(frozen=True)
class PrecomputedFeatures:
    """Segments and features that came with the data."""

    segments: Segments
    bags: Bags
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Source:
    """Recordings or photos. ``absent`` are known only by name, and ``archive`` is the ZIP that they came out of.

    ``passed_over`` has the reason for each thing among them that may hold data but is not read. ``seasons`` are
    the leading folders that stand for separate sources.
    """

    title: str
    paths: dict[str, Path] = field(default_factory=dict)
    absent: tuple[str, ...] = ()
    archive: Path | None = None
    passed_over: Mapping[str, str] = field(default_factory=dict)
    ignored: Sequence[str] = ()  # sheets, logs and the like
    seasons: tuple[str, ...] = ()
    folders: Sequence[Path] = ()  # all that were looked into
    plots: Path | None = None  # polygons on its mosaics

    @classmethod
    def of_folder(cls, title: str, folder: Path, archive: Path | None = None) -> Source:
        found = list_folder(folder)
        plots = [name for name in found.ignored if re.fullmatch(PLOTS, name)][:1]
        ignored = [
            name for name in found.ignored if not plots or Path(name).with_suffix("") != Path(plots[0]).with_suffix("")
        ]
        source = cls(title, found.media, (), archive, found.passed_over, ignored, folders=found.folders)
        return replace(source, plots=folder / plots[0]) if plots else source

    @classmethod
    def of_seasons(cls, seasons: Mapping[str, Source]) -> Source:
        """Each one's names are led by its key, unless that is blank."""
        each = [(f"{season}/" if season else "", source) for season, source in seasons.items()]
        return cls(
            each[0][1].title,
            dict(sorted((lead + name, path) for lead, source in each for name, path in source.paths.items())),
            passed_over={lead + name: why for lead, source in each for name, why in source.passed_over.items()},
            ignored=[lead + name for lead, source in each for name in source.ignored],
            seasons=tuple(filter(None, seasons)),
            folders=[folder for _, source in each for folder in source.folders],
            plots=next((source.plots for _, source in each if source.plots), None),
        )

    @property
    def names(self) -> list[str]:
        return [*self.paths, *self.absent]

    @cached_property
    def medium(self) -> Medium:
        """What most of it is."""
        return max(media_by_suffix().values(), key=lambda medium: len(self.of_medium(medium)))

    @cached_property
    def _by_medium(self) -> dict[Medium | None, dict[str, Path]]:
        grouped = defaultdict[Medium | None, dict[str, Path]](dict)
        for name, path in self.paths.items():
            grouped[medium_of(path.name)][name] = path
        return grouped

    @property
    def on_disk(self) -> dict[str, Path]:
        """The files that hold it."""
        return self.paths

    @property
    def other_columns(self) -> list[str]:
        """What it says of its segments besides their features."""
        return []

    def holds(self, medium: Medium) -> bool:
        return bool(self.of_medium(medium))

    def of_medium(self, medium: Medium) -> dict[str, Path]:
        return self._by_medium.get(medium, {})

    def precomputed(self) -> PrecomputedFeatures | None:
        return None

    def sites(self, group: str | None) -> dict[str, str]:
        """The sites that it names itself, in the column ``group`` or a usual one."""
        return {}

    def contents(self, digests: Mapping[str, str]) -> Mapping[str, str]:
        """What identifies each name's content, given the digests of the files ``on_disk``."""
        return digests

    def renamed(self, names: Mapping[str, str]) -> Source:
        """Only the files among these keys, each under its new name."""
        return replace(self, paths=dict(sorted((new, self.paths[old]) for old, new in names.items())))

    def summary(self, where: str) -> str:
        usable = len(self.of_medium(self.medium))
        others = len(self.names) - usable
        skipped = f" {count_of(others, 'file')} of another kind will be skipped." if others else ""
        return f"{count_of(usable, self.medium.noun)}, {where}.{skipped}"

    @property
    def ignored_in_words(self) -> str:
        return f"Ignored, as neither sound nor picture: {name_some(self.ignored, 5)}." if self.ignored else ""

    def why_empty(self) -> str:
        for name, reason in self.passed_over.items():
            return f"It has '{name}': {reason}"
        return self.ignored_in_words


def split_season(name: str, seasons: Collection[str]) -> tuple[str, str]:
    """A file's season, or a blank, and its name within that."""
    season, _, rest = name.partition("/")
    return (season, rest) if rest and season in seasons else ("", name)


def require_files(source: Source) -> Source:
    if not source.names:
        refusal = f"{source.title} holds no recordings or photos. Name the folder or ZIP that has them."
        raise InputError(f"{refusal} {source.why_empty()}".strip())
    return source
