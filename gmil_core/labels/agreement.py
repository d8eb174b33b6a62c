"""Where several people checked one place: how well they agree, and what holds where they do not."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gmil_core.labels.statements import Verdict
from gmil_core.labels.verdicts import NO, UNSURE, WORDS, YES, spot_of


def kappa(first: Sequence[int], second: Sequence[int]) -> float:
    """Cohen's. NaN if only one answer was ever given, as chance would then agree as well."""
    from sklearn.metrics import cohen_kappa_score  # slow to import

    return float(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else np.nan


def lot_of(*thing: object) -> int:
    """A fixed random number, by which checks are shared out."""
    return zlib.crc32(repr(thing).encode())


@dataclass
class Opinions:
    """``verdicts`` are as they count: a place on which blind answers differ is unsure, until somebody decides."""

    verdicts: list[Verdict] = field(default_factory=list)
    latest: dict[Hashable, Verdict] = field(default_factory=dict)
    # Each person's yes or no, by place, since the last answer that was given with the earlier ones in view.
    said: dict[Hashable, dict[str, int]] = field(default_factory=dict)
    pairs: dict[tuple[str, str], dict[Hashable, tuple[int, int]]] = field(default_factory=lambda: defaultdict(dict))
    _given: set[Hashable] = field(default_factory=set)

    @classmethod
    def of(cls, given: Sequence[Verdict]) -> Opinions:
        opinions = cls()
        for verdict in given:
            opinions._add(verdict)
        return opinions

    def _add(self, verdict: Verdict) -> None:
        spot = (verdict.species, spot_of(verdict.file, verdict.place))
        said = self.said[spot] = (self.said.get(spot, {}) if verdict.blind else {}) | {verdict.who: verdict.answer}
        self._given.add((*spot, verdict.who, verdict.answer))
        sure = {who: answer for who, answer in said.items() if answer in (YES, NO)}
        if len(said) > 1 and sure:
            for who in sure.keys() - {verdict.who} if verdict.who in sure else ():
                first, second = sorted((who, verdict.who))
                self.pairs[first, second][spot] = (sure[first], sure[second])
            verdict = replace(verdict, answer=UNSURE if len(set(sure.values())) > 1 else min(sure.values()))
        self.latest[spot] = verdict
        self.verdicts.append(verdict)

    def has(self, verdict: Verdict) -> bool:
        """Whether that person has given that answer before, even if it was overruled since."""
        return (verdict.species, spot_of(verdict.file, verdict.place), verdict.who, verdict.answer) in self._given

    @property
    def disputed(self) -> list[tuple[Verdict, str]]:
        """With who said what."""
        return [
            (self.latest[spot], ", ".join(f"{who} said {WORDS[answer]}" for who, answer in said.items()))
            for spot, said in self.said.items()
            if {YES, NO} <= set(said.values())
        ]

    def awaiting(self, who: str, percent: int) -> list[Verdict]:
        """That share of the places which one other person has checked."""
        return [
            verdict
            for spot, verdict in self.latest.items()
            if len(self.said[spot]) == 1
            and verdict.who != who
            and verdict.answer in (YES, NO)
            and lot_of(verdict.file.name, verdict.place.box, verdict.place.number) % 100 < percent
        ]

    def agreement(self) -> pd.DataFrame:
        """For each two people, over the places that both answered blind."""
        rows = []
        for people, places in sorted(self.pairs.items()):
            first, second = zip(*places.values(), strict=True)
            rows.append([*people, len(places), np.equal(first, second).mean(), kappa(first, second)])
        return pd.DataFrame(rows, columns=["first", "second", "places", "agreed", "kappa"])
