"""Which class of a pretrained classifier, if any, stands for the target."""

from __future__ import annotations

import difflib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import Array, Bags

NAME_LIKENESS = 0.85  # enough to be offered, and never to be taken
# How often shuffled labels would pass: for the class of the target's name, and for the best of all classes.
NAMED_BY_CHANCE = 0.05
BEST_BY_CHANCE = 0.01
SHUFFLES = 1000
FEWEST_OF_A_KIND = 4  # with fewer files, even a perfect class could not beat chance
MOST_OF_A_KIND = 300
ROWS_AT_A_TIME = 1024
# Scores below this all mean "not heard". Added to a class's spread, the second favours large gaps over neat ones.
UNHEARD = -5.0
ADDED_SPREAD = 0.5


class Classifier(ABC):
    @abstractmethod
    def names(self) -> Sequence[Sequence[str]]:
        """Each class's names, the most formal first. They are empty if the list of classes is missing."""

    @abstractmethod
    def scores(self, features: Array, classes: slice) -> Array:
        """Something like log-odds, shape (rows, classes). Each row is scored alone."""


@dataclass(frozen=True)
class Prior:
    """``index`` is the class in use, if any. ``name`` is that class's, or else that of the class that was refused."""

    index: int | None = None
    name: str = ""
    by_name: bool = False
    nearest: str = ""  # to ask about, where no class has the target's name

    def in_words(self, owner: str) -> str:
        if self.index is not None:
            why = "the name that you gave" if self.by_name else "your labels, as it tells yes-files from no-files best"
            return f"{owner}'s own score for {self.name} helped the model; that class was chosen by {why}."
        if self.name:
            return f"{owner}'s own score for {self.name} was not used, as it does not tell yes-files from no-files."
        return (
            f"{owner}'s own scores were not used: no class was found by the name that you gave, "
            "and none tells yes-files from no-files better than chance would."
            + (f" Do you mean {self.nearest}? Then give the species that name." if self.nearest else "")
        )


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _classes_by_name(names: Sequence[Sequence[str]]) -> dict[str, set[int]]:
    classes = defaultdict(set)
    for index, own in enumerate(names):
        for name in filter(None, (*own, *(f"{own[0]} {other}" for other in own[1:]))):
            classes[_plain(name)].add(index)
    return classes


def class_named(target: str, names: Sequence[Sequence[str]]) -> int | None:
    """Exactly, as a near name is often a related species. None if several classes have the name."""
    found = _classes_by_name(names).get(_plain(target), set())
    return min(found) if len(found) == 1 else None


def _nearest(target: str, names: Sequence[Sequence[str]]) -> str:
    classes = _classes_by_name(names)
    close = difflib.get_close_matches(_plain(target), classes, 1, NAME_LIKENESS)
    return _title(names, min(classes[close[0]])) if close else ""


def _title(names: Sequence[Sequence[str]], index: int) -> str:
    first, *others = dict.fromkeys(names[index][:2] or [f"class {index + 1}"])
    return f"{others[0]} ({first})" if others else first


def _highest(classifier: Classifier, features: Array, classes: slice) -> Array:
    starts = range(0, len(features), ROWS_AT_A_TIME)
    return np.max([classifier.scores(features[s : s + ROWS_AT_A_TIME], classes).max(axis=0) for s in starts], axis=0)


def _separation(highest: Array, sizes: Array, yes: Array, rng: np.random.Generator) -> tuple[int, float]:
    """The column that is highest in the yes-bags, and how often shuffled labels give some column as good."""
    centred = highest - highest.mean(axis=0)
    length = np.log(sizes) - np.log(sizes).mean()  # a longer bag has higher peaks of everything
    centred -= np.outer(length, length @ centred) / (length @ length + 1e-6)
    scaled = (centred / (centred.std(axis=0) + ADDED_SPREAD)).astype(np.float32)
    gaps = yes.astype(np.float32) @ scaled
    shuffled = rng.permuted(np.tile(yes.astype(np.float32), (SHUFFLES, 1)), axis=1) @ scaled
    return int(gaps.argmax()), float((shuffled.max(axis=1) >= gaps.max() - 1e-4).mean())


def choose_prior(classifier: Classifier, target: str, bags: Bags, yes: Array, no: Array) -> Prior:
    rng = np.random.default_rng(0)
    kinds = [rng.permutation(np.flatnonzero(kind & (bags.sizes > 0)))[:MOST_OF_A_KIND] for kind in (yes, no)]
    names = classifier.names()
    named = class_named(target, names)
    if min(map(len, kinds)) < FEWEST_OF_A_KIND:
        return (
            Prior(nearest=_nearest(target, names))
            if named is None
            else Prior(named, _title(names, named), by_name=True)
        )

    chosen = np.concatenate(kinds)
    classes = slice(None) if named is None else slice(named, named + 1)
    features = bags.split(bags.features)
    highest = np.array([_highest(classifier, features[bag], classes) for bag in chosen], float)
    if named is not None:
        _, chance = _separation(highest, bags.sizes[chosen], yes[chosen], rng)
        return Prior(named if chance < NAMED_BY_CHANCE else None, _title(names, named), by_name=True)
    best, chance = _separation(np.maximum(highest, UNHEARD), bags.sizes[chosen], yes[chosen], rng)
    return Prior(best, _title(names, best)) if chance < BEST_BY_CHANCE else Prior(nearest=_nearest(target, names))
