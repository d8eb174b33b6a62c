"""What a label says: yes or no, a count of segments, or a share of the file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gmil_core.errors import InputError, Message, Option
from gmil_core.formats.cells import is_unknown, to_number
from gmil_core.labels.scales import SCALE_SIGNS, SCALES

KINDS = ("presence", "count", "share", "individuals", *SCALES)
YES_WORDS = {"yes", "y", "true", "present", "pos", "positive"}
NO_WORDS = {"no", "n", "false", "absent", "neg", "negative"}
UNSURE_WORDS = {"unknown", "unk", "unsure", "yes?", "no?"}
EXAMPLES = {
    "presence": "Write yes or no (or 1 or 0), or leave it blank if unknown.",
    "count": "Write a whole number of segments such as 0, 4, 3-5 or 10+, or leave it blank if unknown.",
    "share": "Write a percentage from 0 to 100 such as 0%, 30% or 25-50%, or leave it blank if unknown.",
    "individuals": "Write a whole number such as 0, 4, 3-5 or 10+, or leave it blank if unknown.",
}
MONTH = "(jan|feb|fév|mar|mär|mrz|apr|avr|abr|may|mai|mei|jun|jui|jul|aug|aoû|ago|sep|oct|okt|nov|dec|dez|déc|dic|ene)"
DATE = re.compile(rf"\d+[-. /]+{MONTH}.*|{MONTH}\w*[-. /]+\d+|\d+[-./]\d+[-./]\d+.*")
NUMBER = r"(\d+(?:[.,]\d+)?|[.,]\d+)"
SEGMENTS_UNIT = re.compile(r"\s*segments?$")


class QuestionError(InputError):
    """A sheet can be read in more than one way, and the user must choose."""


class UnclearKindError(QuestionError):
    """The labels can be read, but in more than one way."""


@dataclass(frozen=True)
class FileLabel:
    """``low`` to ``high``: 1 or 0 for a presence, segments for a count, percent for a share.

    Frames that share an ``event`` were labelled together: a yes means that at least one of them holds the target.
    """

    text: str
    kind: str
    low: float
    high: float
    event: str = ""

    @property
    def present(self) -> bool:
        return self.high > 0

    @property
    def _amount(self) -> str:
        if self.high == math.inf:
            return f"{self.low:.10g}+"
        return f"{self.low:.10g}" if self.low == self.high else f"{self.low:.10g}-{self.high:.10g}"

    @property
    def spelled_out(self) -> str:
        """Text that means this label in any sheet."""
        if self.kind == "presence":
            return "yes" if self.present else "no"
        return f"{self._amount}%" if self.kind == "share" else f"{self._amount} segments"

    @property
    def in_words(self) -> str:
        if self.kind == "presence":
            return self.spelled_out
        return f"present: {self.spelled_out}" if self.present else "absent"

    def agrees_with(self, other: FileLabel) -> bool:
        """A plain yes agrees with any amount."""
        return self.present == other.present and (self.kind != other.kind or self.spelled_out == other.spelled_out)

    def counts(self, segments: int) -> tuple[int, int]:
        """The range of positive segments that a count or a share means in a file of this many."""
        if self.kind == "count":
            return int(self.low), int(max(self.low, min(self.high, segments)))
        low = self.low * segments / 100
        high = self.high * segments / 100
        first = math.ceil(low - 1e-9)
        last = math.floor(high + 1e-9)
        if first > last:
            first = last = math.floor((low + high) / 2 + 0.5)
        return (max(first, 1), max(last, 1)) if self.present else (0, 0)


YES = FileLabel("yes", "presence", 1, 1)
UNMARKED = FileLabel("unmarked", "presence", 0, 0)  # a no that gives way to any yes within it
NO = FileLabel("no", "presence", 0, 0)


def yes_or_no(text: str) -> int | None:
    word = text.strip().casefold()
    if word in YES_WORDS or to_number(word) == 1:
        return 1
    return 0 if word in NO_WORDS or to_number(word) == 0 else None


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


def stated_kind(word: str) -> str | None:
    return "share" if "%" in word else "count" if SEGMENTS_UNIT.search(word) else None


def _cover_class(text: str, scale: str, where: str) -> FileLabel:
    word = text.strip().casefold()
    number = to_number(word)
    if (percent := SCALES[scale].get(word if number is None else f"{number:g}")) is None:
        classes = ", ".join(code for code in SCALES[scale] if code not in ".-")
        raise InputError(f"{where}: '{text}' is not on the {scale.title()} scale. Write one of {classes}.")
    return FileLabel(text, "share", *percent)


def parse_label(text: str, kind: str, where: str) -> FileLabel | None:
    """None where the label is unknown. The words yes and no may stand among counts and shares."""
    word = text.strip().casefold()
    if is_unknown(word) or word in UNSURE_WORDS:
        return None
    answer = yes_or_no(word)
    if answer is not None and (kind == "presence" or word in YES_WORDS | NO_WORDS):
        return FileLabel(text, "presence", answer, answer)
    if DATE.fullmatch(word):
        raise InputError(
            f"{where}: '{text}' looks like a date. Spreadsheets turn a range such as 3-5 into one. "
            "Format the column as text and type the range again."
        )
    if kind in SCALES:
        return _cover_class(text, kind, where)
    if kind == "individuals":
        if not (amounts := _amounts(word, "count")) or "%" in word:
            raise InputError(f"{where}: '{text}' is not a label that can be read. {EXAMPLES[kind]}")
        return FileLabel(text, "presence", int(amounts[1] > 0), int(amounts[1] > 0))
    if kind != "presence" and (amounts := _amounts(SEGMENTS_UNIT.sub("", word) if kind == "count" else word, kind)):
        low, high = amounts
        whole = all(value == math.inf or value == int(value) for value in amounts)
        if low <= high and (high <= 100 if kind == "share" else whole and low < 1e9):
            # Whoever writes "under 5" has found some, as with a share of 0-5%.
            return FileLabel(text, kind, 1.0 if kind == "count" and low == 0 < high else low, high)
    raise InputError(f"{where}: '{text}' is not a label that can be read. {EXAMPLES[kind]}")


def is_label(text: str) -> bool:
    """Whether it is one of any kind."""
    word = text.strip().casefold()
    if word in SCALE_SIGNS or word in UNSURE_WORDS or yes_or_no(word) is not None:
        return True
    return _amounts(SEGMENTS_UNIT.sub("", word), "share") is not None


def _infer_kind(texts: Mapping[str, str]) -> str:
    """What numbers with no unit are. Asks rather than guesses."""
    others = {where: text for where, text in texts.items() if not is_unknown(text) and yes_or_no(text) is None}
    for where, text in others.items():
        if text.strip().casefold() in SCALE_SIGNS:
            raise UnclearKindError(
                Message(
                    f"{where}: '{text}' looks like a class on a cover scale, such as Braun-Blanquet's or Domin's. "
                    "Say which scale it is with ",
                    Option("--label-kind"),
                    ".",
                )
            )
    if any("%" in text for text in others.values()):
        return "share"
    if any(to_number(text) is None and (stated_kind(text) or _amounts(text, "count")) for text in others.values()):
        return "count"
    for where, text in others.items():
        if (to_number(text) or 0) > 0:
            raise UnclearKindError(
                Message(
                    f"{where}: '{text}' could be a count of segments or of individuals, a percentage or a cover class. "
                    "Say which it is with ",
                    Option("--label-kind"),
                    ", or write yes and no.",
                )
            )
    return "presence"


def parse_labels(
    texts: Mapping[str, str], kind: str | None, *, in_percent: bool = False, unread: dict[str, str] | None = None
) -> dict[str, FileLabel | None]:
    """Read a whole column of labels, keyed by where each stands. With no ``kind``, each is told from the column.

    What is no label is refused. Or else it is None, and is entered in ``unread`` with the kind that it was read as.
    """
    usual = kind or _infer_kind(texts)
    bare = {to_number(text) for text in texts.values()} - {None}
    ones_are_yes = 1 in bare and bare <= {0, 1}  # a range among them must not change what they mean

    def kind_of(text: str) -> str:
        if kind:
            return kind
        return "presence" if ones_are_yes and to_number(text) is not None else stated_kind(text.casefold()) or usual

    labels: dict[str, FileLabel | None] = dict.fromkeys(texts)
    for where, text in texts.items():
        try:
            labels[where] = parse_label(text, kind_of(text), where)
        except InputError:
            if unread is None:
                raise
            unread[where] = kind_of(text)
    shares = {where: label for where, label in labels.items() if label and label.kind == "share" and label.present}
    may_be_fractions = not in_percent and kind not in SCALES
    if may_be_fractions and shares and all(label.high <= 1 and "%" not in label.text for label in shares.values()):
        where, label = next(iter(shares.items()))
        raise InputError(f"{where}: '{label.text}' could be a fraction or a percentage. Write shares with a % sign.")
    return labels


def parse_typed(text: str, kind: str | None, where: str) -> FileLabel | None:
    """One label on its own. ``kind`` is what a bare number is; a unit beside it goes before that."""
    return parse_label(text, stated_kind(text.strip().casefold()) or kind or _infer_kind({where: text}), where)


def notes_on(labels: Iterable[FileLabel]) -> list[str]:
    """Readings that a person might not expect."""
    distinct = sorted(set(labels), key=lambda label: label.text)
    notes = []
    if from_zero := [
        label for label in distinct if label.present and re.match(r"\s*([<≤]|0\s*%?\s*[-–t])", label.text)
    ]:
        notes.append(f"'{from_zero[0].text}' is read as {from_zero[0].in_words}. Write 0 or no where it is absent.")
    return notes


def notes_on_column(labels: Iterable[FileLabel]) -> list[str]:
    """How ones were read that stand among amounts."""
    distinct = sorted(set(labels), key=lambda label: label.text)
    amounts = [label for label in distinct if label.kind != "presence"]
    if not (amounts and any(label.kind == "presence" and to_number(label.text) == 1 for label in distinct)):
        return []
    return [
        Message(
            f"1 and 0 are read as yes and no, and '{amounts[0].text}' as a {amounts[0].kind}. "
            "If they are amounts too, say so with ",
            Option("--label-kind"),
            ".",
        )
    ]
