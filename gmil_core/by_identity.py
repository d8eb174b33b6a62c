"""A key for ``lru_cache`` where hashing or comparing the thing would cost as much as the work."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


@dataclass(frozen=True, eq=False)
class ByIdentity(Generic[Thing]):
    """Equal only for the very same object, which must not change."""

    thing: Thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.thing is self.thing
