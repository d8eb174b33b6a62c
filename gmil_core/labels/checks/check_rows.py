"""The rows of a table of checks: by segment, by stretch or by point. Every bad row is reported, not only the first."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gmil_core.bags import UNKNOWN
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import FILE_HEADERS, Sheet, is_unknown, spelling_key, to_number
from gmil_core.formats.totals import TOTAL
from gmil_core.labels.checks.measuring import ONE_IN, SAMPLE_COLUMNS, MeasuringCheck, Sample
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.local_labels import Place
from gmil_core.labels.places import CLOCK, clock_seconds
from gmil_core.labels.text import yes_or_no
from gmil_core.labels.verdicts import NO, UNSURE, WORDS, YES, SegmentAnswers
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.sources.file_names import NameIndex

ROUNDING = 0.006
RECUT = "Cut the files as they were cut when they were checked."


class RowProblems:
    """Rows with the same fault share a line."""

    def __init__(self) -> None:
        self._rows = defaultdict[tuple[str, str], set[int]](set)

    def add(self, title: str, problem: str, *rows: int) -> None:
        self._rows[title, problem].update(rows)

    def refuse_any(self) -> None:
        titles = list(dict.fromkeys(title for title, _ in self._rows))
        found = sorted(self._rows.items(), key=lambda each: (titles.index(each[0][0]), min(each[1])))
        lines = [
            f"{title}, row{'s' * (len(rows) > 1)} {', '.join(map(str, sorted(rows)))}: {problem}"
            for (title, problem), rows in found
        ]
        if len(lines) > 1:
            count = len({(title, row) for (title, _), rows in found for row in rows})
            lines.insert(0, f"{count_of(count, 'row')} of checks cannot be used.")
        if lines:
            raise InputError("\n  ".join(lines))


@dataclass(frozen=True)
class SegmentCheck:
    """``stated`` is where the table says that the segment lies, as far as it says."""

    row: int
    file: str
    segment: int
    answer: int
    stated: Sequence[float | None]


@dataclass
class Checks:
    """What one table says of one species. ``placed`` has the yes or no of each stretch or point."""

    title: str
    numbered: list[SegmentCheck] = field(default_factory=list)
    placed: dict[tuple[str, Place], int] = field(default_factory=dict)
    measuring: list[MeasuringCheck] = field(default_factory=list)


def _answer(text: str) -> int:
    if is_unknown(text):
        return UNKNOWN
    if (answer := UNSURE if text.casefold() == WORDS[UNSURE] else yes_or_no(text)) is None:
        raise InputError(f"'{text}' is not a verdict. Write 1 or 0, or leave it blank if unchecked.")
    return answer


def _file(typed: str, names: NameIndex) -> str:
    if len(fits := names.fits(typed)) > 1:
        raise InputError(
            f"'{typed}' fits {len(fits)} files: {name_some(sorted(fits))}. "
            "Write the name with its folder and extension."
        )
    if not fits:
        raise InputError(f"there is no file '{typed}'. Correct the name, or delete the row.")
    return next(iter(fits))


def _segment(text: str) -> int:
    number = to_number(text)
    if number is None or not number.is_integer() or re.fullmatch(r"[1-9]\d{0,2}[.,]000", text):
        raise InputError(f"'{text}' is not a segment's number. Write digits only, counting from 0.")
    return int(number)


def _seconds(text: str) -> float | None:
    """Also with its unit, or as minutes:seconds."""
    if CLOCK.fullmatch(text):
        return clock_seconds(text)
    return to_number(re.sub(r"(?i)\s*s(ec)?$", "", text))


def _pixels(text: str) -> float | None:
    """`1,234` may have a thousands mark or a decimal comma."""
    return None if re.fullmatch(r"[1-9]\d?,\d{3}", text) else to_number(re.sub(r"(?i)\s*px$", "", text))


def _place(texts: Sequence[str], medium: Medium) -> Place:
    first, second = map(_seconds if medium.in_sequence else _pixels, texts)
    if medium.in_sequence and (first is None or second is None or not 0 <= first < second):
        raise InputError("start_s and end_s must be seconds, the smaller first. Correct them, or delete the row.")
    if first is None or second is None:
        raise InputError("x and y must be numbers of pixels. Write digits only, or delete the row.")
    return first, second


def _drawn(texts: Sequence[str]) -> tuple[Sample, int, float]:
    sample = Sample.named(texts[0])
    draw = to_number(texts[1])
    weight = to_number(spelling_key(texts[2]).partition(ONE_IN)[2])
    if not (sample and draw and weight and draw.is_integer() and 1 <= draw <= sample.size and weight >= 1):
        raise InputError("its sample, draw or chance has been changed. Copy them back from the table that gmil wrote.")
    return sample, int(draw), weight


def is_measuring(sheet: Sheet) -> bool:
    """A column of the user's own may be called 'sample' too."""
    column = sheet.column(SAMPLE_COLUMNS[0])
    return column is not None and any(Sample.named(cells[column]) for _, cells in sheet.rows)


def _check_columns(sheet: Sheet, medium: Medium) -> None:
    own = medium.place_columns[:2]
    if sheet.column("segment") is None and (not own or None in map(sheet.column, own)):
        needed = f"the columns {name_some(own)}, or 'segment'" if own else "the column 'segment'"
        raise InputError(
            f"{sheet.title} does not say where in a {medium.noun} each check is. "
            f"It needs {needed}, and has {name_some(sheet.header, 12)}."
        )


def read_checks(
    sheet: Sheet, names: NameIndex, medium: Medium, why_outside: Callable[[str, Place], str], problems: RowProblems
) -> Checks:
    """Of a sheet with a 'verdict' column. Blank rows count only in a measuring sample, which they are part of."""
    _check_columns(sheet, medium)
    checks = Checks(sheet.title)
    pair = medium.place_columns[:2]
    wanted = ("verdict", "segment", *pair, *(SAMPLE_COLUMNS if is_measuring(sheet) else ()))
    columns = {name: sheet.column(name) for name in wanted} | {"file": sheet.require(*FILE_HEADERS)}
    first_rows: dict[tuple[object, ...], tuple[int, int]] = {}

    def read(number: int, row: dict[str, str]) -> None:
        drawn = [row.get(name, "") for name in SAMPLE_COLUMNS]
        if is_unknown(row["verdict"]) and not (Sample.named(drawn[0]) and names.fits(row["file"])):
            return
        try:
            answer = _answer(row["verdict"])
        except InputError as error:
            problems.add(sheet.title, str(error), number)
            answer = UNSURE  # so that its other faults are found too
        name = _file(row["file"], names)
        by_number = not pair or not is_unknown(row["segment"]) or None in (columns[each] for each in pair)
        place = (_segment(row["segment"]),) * 2 if by_number else _place([row[each] for each in pair], medium)
        if not by_number and (cause := why_outside(name, place)):
            raise InputError(cause)
        if answer in (YES, NO):
            earlier, said = first_rows.setdefault((name, by_number, place), (number, answer))
            if said != answer:
                problems.add(sheet.title, "they disagree about one place. Keep one.", earlier, number)
        if not all(map(is_unknown, drawn)):
            sample, draw, weight = _drawn(drawn)
            checks.measuring.append(MeasuringCheck(sample, draw, name, place, weight, answer))
        elif answer != UNSURE and by_number:
            stated = [to_number(row[each]) for each in pair]
            checks.numbered.append(SegmentCheck(number, name, int(place[0]), answer, stated))
        elif answer != UNSURE:
            checks.placed[name, place] = answer

    for number, cells in sheet.rows:
        row = {name: "" if column is None else cells[column] for name, column in columns.items()}
        if re.fullmatch(TOTAL, row["file"]) and not names.fits(row["file"]):
            continue
        try:
            read(number, row)
        except InputError as error:
            problems.add(sheet.title, str(error), number)
    return checks


def _misplaced(check: SegmentCheck, segments: Segments, file: int) -> str:
    size = segments.offsets[file + 1] - segments.offsets[file]
    if not 0 <= check.segment < size:
        return f"'{check.file}' has {size} segments, counted from 0, and none is '{check.segment}'. {RECUT}"
    box = segments.boxes[segments.offsets[file] + check.segment]
    for name, value, stated in zip(segments.medium.place_columns, box, check.stated, strict=False):
        if stated is not None and abs(stated - value) > ROUNDING:
            return f"the segment of that number now has another {name}. {RECUT}"
    return ""


def numbered_answers(checks: Checks, segments: Segments, problems: RowProblems) -> SegmentAnswers:
    """Those on files that are not among the ``segments`` are set aside."""
    numbers = {name: file for file, name in enumerate(segments.names)}
    answers = no_verdicts(segments)
    for check in checks.numbered:
        if (file := numbers.get(check.file)) is None:
            continue
        if cause := _misplaced(check, segments, file):
            problems.add(checks.title, cause, check.row)
        else:
            answers[segments.offsets[file] + check.segment] = check.answer
    return SegmentAnswers(answers, sum(check.file not in numbers for check in checks.numbered))
