"""What a label says: yes or no, a count of segments, or a share of the file."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from gmil_core.errors import InputError
from gmil_core.formats.cells import to_number

KINDS = ("presence", "count", "share")
YES_WORDS, NO_WORDS = {"yes", "y", "true", "present"}, {"no", "n", "false", "absent"}
UNKNOWN_WORDS = {"", "?", "na", "n/a", "#n/a", "nan"}
EXAMPLES = {
    "presence": "Write yes or no (or 1 or 0), or leave it blank if unknown.",
    "count": "Write a whole number of segments such as 0, 4, 3-5 or 10+, or leave it blank if unknown.",
    "share": "Write a percentage from 0 to 100 such as 0%, 30% or 25-50%, or leave it blank if unknown.",
}
MONTH = "(jan|feb|fév|mar|mär|mrz|apr|avr|abr|may|mai|mei|jun|jui|jul|aug|aoû|ago|sep|oct|okt|nov|dec|dez|déc|dic|ene)"
DATE = re.compile(rf"\d+[-. /]+{MONTH}.*|{MONTH}\w*[-. /]+\d+|\d+[-./]\d+[-./]\d+.*")
NUMBER = r"(\d+(?:[.,]\d+)?|[.,]\d+)"


@dataclass(frozen=True)
class FileLabel:
    """``low`` to ``high``: 1 or 0 for a presence, segments for a count, percent for a share."""

    text: str
    kind: str
    low: float
    high: float

    @property
    def present(self) -> bool:
        return self.high > 0 if self.kind == "share" else self.low > 0

    def counts(self, segments: int) -> tuple[int, int]:
        """The range of positive segments that a count or a share means in a file of this many."""
        if self.kind == "count":
            return int(self.low), int(max(self.low, min(self.high, segments)))
        low, high = self.low * segments / 100, self.high * segments / 100
        first, last = math.ceil(low - 1e-9), math.floor(high + 1e-9)
        if first > last:
            first = last = math.floor((low + high) / 2 + 0.5)
        return (max(first, 1), max(last, 1)) if self.present else (0, 0)


def yes_or_no(text: str) -> int | None:
    word = text.strip().casefold()
    if word in YES_WORDS or to_number(word) == 1:
        return 1
    return 0 if word in NO_WORDS or to_number(word) == 0 else None


def is_unknown(text: str) -> bool:
    return text.strip().casefold() in UNKNOWN_WORDS


def _amounts(text: str, kind: str) -> tuple[float, float] | None:
    """The range that ``4``, ``3-5``, ``10+``, ``<5`` or ``>75`` stands for."""
    plain = re.sub(r"[‐-―−]|to", "-", re.sub(r"\s", "", text.casefold())).replace("≥", ">=").replace("≤", "<=")
    plain, top, step = (plain.replace("%", ""), 100.0, 0) if kind == "share" else (plain, math.inf, 1)
    if not (match := re.fullmatch(rf"([<>]=?)?{NUMBER}(?:-{NUMBER}|(\+))?", plain)):
        return None
    sign, first, second, plus = match.groups()
    if kind == "count" and any(re.search(r"[.,]\d{3}$", number or "") for number in (first, second)):
        return None  # 1,000 may be a thousand or one
    value = float(first.replace(",", "."))
    if sign:
        ranges = {">": (value + step, top), ">=": (value, top), "<": (0, value - step), "<=": (0, value)}
        return None if second or plus else ranges[sign]
    return value, top if plus else float((second or first).replace(",", "."))


def parse_label(text: str, kind: str, where: str) -> FileLabel | None:
    """None where the label is unknown. The words yes and no may stand among counts and shares."""
    word = text.strip().casefold()
    if is_unknown(word):
        return None
    answer = yes_or_no(word)
    if answer is not None and (kind == "presence" or word in YES_WORDS):
        return FileLabel(text, "presence", answer, answer)
    if word in NO_WORDS:
        return FileLabel(text, "presence", 0, 0)
    if DATE.fullmatch(word):
        raise InputError(
            f"{where}: '{text}' looks like a date. Spreadsheets turn a range such as 3-5 into one. "
            "Format the column as text and type the range again."
        )
    if kind != "presence" and (amounts := _amounts(word, kind)):
        low, high = amounts
        whole = all(value == math.inf or value == int(value) for value in amounts)
        if low <= high and (high <= 100 if kind == "share" else whole and low < 1e9):
            return FileLabel(text, kind, low, high)
    raise InputError(f"{where}: '{text}' is not a label that can be read. {EXAMPLES[kind]}")


def infer_kind(texts: Mapping[str, str]) -> str:
    """The kind of labels, given by where each stands. Asks rather than guesses."""
    others = {where: text for where, text in texts.items() if not is_unknown(text) and yes_or_no(text) is None}
    if any("%" in text for text in others.values()):
        return "share"
    if any(to_number(text) is None and _amounts(text, "count") for text in others.values()):
        return "count"
    for where, text in others.items():
        if (to_number(text) or 0) > 0:
            raise InputError(
                f"{where}: '{text}' could be a count of segments, a percentage or a class number. Say which kind "
                "of label this is (--label-kind count or share), or write yes and no."
            )
    return "presence"


def parse_labels(texts: Mapping[str, str], kind: str | None) -> tuple[str, dict[str, FileLabel | None]]:
    """Read a whole column of labels, keyed by where each stands. Returns their kind too."""
    kind = kind or infer_kind(texts)
    labels = {where: parse_label(text, kind, where) for where, text in texts.items()}
    shares = {where: label for where, label in labels.items() if label and label.kind == "share" and label.present}
    if shares and all(label.high <= 1 and "%" not in label.text for label in shares.values()):
        where, label = next(iter(shares.items()))
        raise InputError(f"{where}: '{label.text}' could be a fraction or a percentage. Write shares with a % sign.")
    return kind, labels
