"""The site and the day of each of a list of files."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from gmil_core.bags import Array
from gmil_core.metadata.sites_and_times import SitesAndTimes


def _numbered(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


@dataclass(frozen=True)
class SiteDays:
    """An unknown site is blank, and an unknown day None. Making it may open every file, so keep it."""

    names: Sequence[str]
    sites: Sequence[str]
    days: Sequence[date | None]

    @classmethod
    def of(cls, site_days: SitesAndTimes, names: Sequence[str]) -> SiteDays:
        days = [time.date() if (time := site_days.time(name)) else None for name in names]
        return cls(names, [site_days.site(name) for name in names], days)

    def in_words(self, file: int) -> str:
        return f"{self.sites[file] or 'no site'}, {self.days[file] or 'no date'}"

    @cached_property
    def site_numbers(self) -> Array:
        return _numbered(self.sites)

    @cached_property
    def site_day_numbers(self) -> Array:
        """Equal for files of the same site and day."""
        return _numbered(zip(self.sites, self.days, strict=True))
