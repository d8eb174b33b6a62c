"""What the user decides about the outputs: what counts as a detection, an occasion and a bout, and what to check."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from gmil_core.errors import InputError, count_of
from gmil_core.pipeline.held_out import MOST_MARKS

LONGEST_OCCASION_DAYS = 366
LONGEST_GAP_S = 86_400.0
TEACH = "teach"
MEASURE = "measure"


@dataclass(frozen=True)
class DetectionRule:
    """A file is a detection if a person said so; or else, unless ``confirmed_only``, if it has so many ``marks``.

    With 0 ``marks``, it needs as many as have been measured to be right 95% of the time.
    """

    marks: int = 0
    confirmed_only: bool = False

    @classmethod
    def read(cls, text: str) -> DetectionRule:
        word = text.strip().casefold()
        if word in ("measured", "any", "confirmed"):
            return cls(int(word != "measured"), confirmed_only=word == "confirmed")
        if not (word.isdecimal() and 1 <= int(word) <= MOST_MARKS):
            raise InputError(
                f"'{text}' is no rule. Give measured, any, confirmed, or a number of marks from 1 to {MOST_MARKS}."
            )
        return cls(int(word))

    @property
    def trusts_marks(self) -> bool:
        """Whether the user has asked for marks to count, whatever is known of them."""
        return self.marks > 0 and not self.confirmed_only

    @property
    def name(self) -> str:
        if not self.trusts_marks:
            return "confirmed only" if self.confirmed_only else "measured"
        return "any mark" if self.marks == 1 else f"at least {self.marks} marks"

    @property
    def in_words(self) -> str:
        lead = "A file counts as a detection if a person labelled it yes or checked a place in it as a yes"
        if self.trusts_marks:
            return f"{lead}, or if it has {self.name}."
        measured = ", or if it has as many marks as were measured to be right 95% of the time"
        return f"{lead}{measured * (not self.confirmed_only)}. Other marked files are not yet known."


@dataclass(frozen=True)
class Choices:
    rule: DetectionRule = field(default_factory=DetectionRule)
    occasion_days: int = 1
    bout_gap_s: float = 10.0
    event_gap_s: float = 120.0  # between the frames of a camera trap
    checks: int = 25
    checks_for: str = TEACH
    precision: float = 0.9
    seed: int = 0
    exclusive: bool = False  # whether a place can be only one of the classes
    season: tuple[int, int] | None = None  # its first and last day, from 1970

    def __post_init__(self) -> None:
        if not 1 <= self.occasion_days <= LONGEST_OCCASION_DAYS:
            raise InputError(
                f"An occasion of {self.occasion_days} days will not do. Give 1 to {LONGEST_OCCASION_DAYS}."
            )
        for gap_s in (self.bout_gap_s, self.event_gap_s):
            if not 0 <= gap_s <= LONGEST_GAP_S:
                raise InputError(f"A gap of {gap_s:g} seconds will not do. Give 0 to {LONGEST_GAP_S:g}.")
        if not 0 < self.precision < 1:
            raise InputError(f"A precision of {self.precision:g} will not do. Give a share below 1, such as 0.9.")

    def in_season(self, days: pd.Series) -> pd.Series:
        return days.between(*self.season) if self.season else pd.Series(True, days.index)

    def in_words(self, fields: Iterable[str]) -> str:
        words = {
            "rule": f"The rule is '{self.rule.name}'.",
            "occasion_days": f"An occasion is {count_of(self.occasion_days, 'day')}.",
            "bout_gap_s": f"The gap is {self.bout_gap_s:g} s.",
            "event_gap_s": f"A pause of over {self.event_gap_s:g} s ends an event.",
        }
        return " ".join(words[name] for name in fields)
