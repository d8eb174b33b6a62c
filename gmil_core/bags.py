"""Ragged data as flat arrays: the instances of all bags, and what is known of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmil_core.errors import InputError

Array = NDArray[Any]
UNKNOWN = -1


def offsets_of(sizes: ArrayLike) -> Array:
    """Where each run starts in a flat array, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def positions_within(offsets: Array) -> Array:
    """0, 1, 2... within each run."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def sum_within(values: Array, offsets: Array) -> Array:
    """The sum of each run; 0 for an empty one."""
    sums = np.zeros(len(offsets) - 1)
    filled = offsets[:-1] < offsets[1:]
    if filled.any():
        sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=float)
    return sums


def rows_of(offsets: Array, chosen: Array) -> Array:
    """The flat positions of the chosen runs, given by number."""
    sizes = np.diff(offsets)[chosen]
    return np.repeat(offsets[chosen], sizes) + positions_within(offsets_of(sizes))


@dataclass(frozen=True)
class Layout:
    """Where instances lie within their bags, in instance widths: one column for time, or two for a picture.

    ``off_centre`` is 0 in the middle of a picture and 1 at its edge.
    """

    positions: Array
    off_centre: Array | None = None

    @property
    def is_sequence(self) -> bool:
        return self.positions.shape[1] == 1

    def take(self, rows: Array) -> Layout:
        return Layout(self.positions[rows], None if self.off_centre is None else self.off_centre[rows])


@dataclass(frozen=True)
class Bags:
    """Bag ``b`` holds the rows ``features[offsets[b]:offsets[b + 1]]``. ``prior`` is another model's score for each."""

    features: Array
    offsets: Array
    layout: Layout | None = None
    prior: Array | None = None

    @classmethod
    def from_arrays(cls, arrays: Sequence[ArrayLike]) -> Bags:
        """Check and join a list of (n_b, d) arrays."""
        parts = [np.asarray(array, dtype=float) for array in arrays]
        for index, part in enumerate(parts):
            if part.ndim != 2 and part.size:
                raise InputError(f"Bag {index} has shape {part.shape}. Give each bag as (segments, features).")
        filled = [part for part in parts if len(part)]
        widths = {part.shape[1] for part in filled}
        if len(widths) > 1:
            raise InputError(f"The bags have {sorted(widths)} features. Give every bag the same features.")
        bags = cls(np.concatenate(filled) if filled else np.zeros((0, 0)), offsets_of([len(part) for part in parts]))
        if not np.isfinite(bags.features).all():
            index = next(i for i, part in enumerate(parts) if not np.isfinite(part).all())
            raise InputError(f"Bag {index} has a NaN or infinite feature. Fill it in or drop that segment.")
        return bags

    @classmethod
    def joined(cls, parts: Sequence[Bags]) -> Bags:
        """Without their priors."""
        layout = None
        if layouts := [part.layout for part in parts if part.layout]:
            off_centre = [each.off_centre for each in layouts if each.off_centre is not None]
            positions = np.concatenate([each.positions for each in layouts])
            layout = Layout(positions, np.concatenate(off_centre) if off_centre else None)
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(np.concatenate([part.features for part in parts]), offsets_of(sizes), layout)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def split(self, values: Array) -> list[Array]:
        """One value per instance, as one array per bag."""
        return np.split(values, self.offsets[1:-1]) if len(self) else []

    def take(self, chosen: Array) -> Bags:
        if np.array_equal(chosen, np.arange(len(self))):
            return self
        return self.take_rows(rows_of(self.offsets, chosen), offsets_of(self.sizes[chosen]))

    def take_rows(self, rows: Array, offsets: Array) -> Bags:
        prior = None if self.prior is None else self.prior[rows]
        return Bags(self.features[rows], offsets, self.layout and self.layout.take(rows), prior)


@dataclass(frozen=True)
class Blocks:
    """Disjoint sets of instances within bags, each said to hold from ``low`` to ``high`` positive ones.

    All three have a value for each instance. ``number`` tells a bag's blocks apart, and is UNKNOWN outside any.
    A ``high`` of UNKNOWN makes a plain yes: at least one, for certain.
    """

    number: Array
    low: Array
    high: Array

    def take(self, rows: Array) -> Blocks:
        return Blocks(self.number[rows], self.low[rows], self.high[rows])


@dataclass(frozen=True)
class Cover:
    """For pictures: each instance's share of its bag's area, and each bag's stated share as two ``bounds``, or NaN."""

    areas: Array
    bounds: Array


@dataclass(frozen=True)
class Parts:
    """Bags cut into their blocks and the rest. ``labels`` has a bag for each part, whose instances are ``rows``."""

    bags: Array
    first_parts: Array
    rows: Array
    labels: Labels


@dataclass(frozen=True)
class Labels:
    """What people said of each bag and instance; ``UNKNOWN`` where they said nothing.

    A bag has either a ``presence`` of 1 or 0, which the labeler φ explains, or a range
    ``low`` to ``high`` of positive instances. A verdict of 1 or 0 fixes one instance; ``implied`` marks those
    that follow from a stretch or a point, and were not given on the instance itself.
    """

    offsets: Array
    presence: Array
    low: Array
    high: Array
    verdicts: Array
    blocks: Blocks | None = None
    implied: Array | None = None
    cover: Cover | None = None

    @classmethod
    def from_presence(cls, offsets: Array, presence: ArrayLike) -> Labels:
        no_range = np.full(len(offsets) - 1, UNKNOWN)
        no_verdict = np.full(offsets[-1], UNKNOWN, dtype=np.int8)
        return cls(offsets, np.asarray(presence, dtype=np.int64), no_range, no_range, no_verdict)

    @classmethod
    def joined(cls, parts: Sequence[Labels]) -> Labels:
        def whole(records: Sequence[object], *names: str) -> list[Array]:
            return [np.concatenate([getattr(each, name) for each in records]) for name in names]

        sizes, presence, low, high, verdicts, checked = whole(
            parts, "sizes", "presence", "low", "high", "verdicts", "checked"
        )
        blocks = [part.blocks or Blocks(*np.full((3, len(part.verdicts)), UNKNOWN)) for part in parts]
        covers = [part.cover for part in parts if part.cover]
        cover = Cover(*whole(covers, "areas", "bounds")) if len(covers) == len(parts) else None
        joined = Blocks(*whole(blocks, "number", "low", "high"))
        return cls(offsets_of(sizes), presence, low, high, verdicts, joined, ~checked, cover)

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @property
    def ranged(self) -> Array:
        return self.low != UNKNOWN

    @property
    def has_cover(self) -> Array:
        """Pictures said to have a share above 0."""
        return (self.low > 0) & (np.isfinite(self.cover.bounds[:, 0]) if self.cover else False)

    @property
    def areas(self) -> Array:
        """Each instance's share of its bag."""
        return self.cover.areas if self.cover else np.repeat(1 / np.maximum(self.sizes, 1), self.sizes)

    @property
    def labelled(self) -> Array:
        return (self.presence != UNKNOWN) | self.ranged

    @property
    def positive(self) -> Array:
        """Bags said to hold the thing."""
        return (self.presence == 1) | (self.low > 0)

    @property
    def negative(self) -> Array:
        """Labelled bags that are not said to hold it."""
        return self.labelled & ~self.positive

    @property
    def found(self) -> Array:
        """Instances that are, or lie in a block that has, a known positive."""
        return (self.verdicts == 1) | (self.blocks.low > 0 if self.blocks else False)

    @property
    def holding(self) -> Array:
        """Positive bags, and unlabelled ones in which the thing was found."""
        return self.positive | (~self.labelled & (sum_within(self.found, self.offsets) > 0))

    @property
    def informative(self) -> Array:
        """Bags with a label, a block or a verdict."""
        return self.labelled | (sum_within(self.found | (self.verdicts != UNKNOWN), self.offsets) > 0)

    @property
    def checked(self) -> Array:
        """Instances with a verdict of their own."""
        return (self.verdicts != UNKNOWN) & (True if self.implied is None else ~self.implied)

    def without_verdicts(self) -> Labels:
        return replace(self, verdicts=np.where(self.checked, UNKNOWN, self.verdicts).astype(self.verdicts.dtype))

    def of_whole_bags(self) -> Labels:
        """Without what was said within them. That includes the 0 of a bag that was ruled out piece by piece."""
        ruled_out = (self.high == 0) & (sum_within(self.verdicts != 0, self.offsets) == 0)
        low, high = np.where(ruled_out, UNKNOWN, [self.low, self.high])
        return Labels(self.offsets, self.presence, low, high, np.full_like(self.verdicts, UNKNOWN), cover=self.cover)

    @property
    def spoken_of(self) -> Array:
        """Instances that have a verdict or lie in a block."""
        return (self.verdicts != UNKNOWN) | (self.blocks.number != UNKNOWN if self.blocks else False)

    def with_found_as_yes(self) -> Labels:
        """Under a threshold of 1, a bag in which the thing was found is a yes."""
        return replace(self, presence=np.where(self.holding & ~self.labelled, 1, self.presence))

    @cached_property
    def parts(self) -> Parts | None:
        """Of the bags that have blocks."""
        if self.blocks is None or not (inside := self.blocks.number != UNKNOWN).any():
            return None
        bags = np.flatnonzero(sum_within(inside, self.offsets))
        rows = rows_of(self.offsets, bags)
        owners = np.repeat(bags, self.sizes[bags])
        rows = rows[np.lexsort((self.blocks.number[rows], owners))]
        starts = np.flatnonzero(np.diff(owners, prepend=-1) | np.diff(self.blocks.number[rows], prepend=0))
        said = self.blocks.take(rows[starts])
        plain_yes = (said.number != UNKNOWN) & (said.high == UNKNOWN)
        low = np.where(said.high == UNKNOWN, UNKNOWN, said.low)
        labels = Labels(
            np.append(starts, len(rows)), np.where(plain_yes, 1, UNKNOWN), low, said.high, self.verdicts[rows]
        )
        return Parts(bags, np.append(np.searchsorted(owners[starts], bags), len(starts)), rows, labels)

    def take(self, chosen: Array) -> Labels:
        return self.take_rows(chosen, rows_of(self.offsets, chosen), offsets_of(self.sizes[chosen]))

    def take_rows(self, chosen: Array, rows: Array, offsets: Array) -> Labels:
        """Some ``rows`` of the ``chosen`` bags."""
        return Labels(
            offsets,
            self.presence[chosen],
            self.low[chosen],
            self.high[chosen],
            self.verdicts[rows],
            self.blocks and self.blocks.take(rows),
            None if self.implied is None else self.implied[rows],
            self.cover and Cover(self.cover.areas[rows], self.cover.bounds[chosen]),
        )
