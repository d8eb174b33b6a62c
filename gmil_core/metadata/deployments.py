"""The days on which a camera or a detector was set up, from a sheet of sites."""

from __future__ import annotations

from collections import defaultdict
from datetime import date

from gmil_core.errors import refuse_all
from gmil_core.formats.cells import Sheet, is_unknown
from gmil_core.formats.dates import day_comes_first, read_moment, with_date_spelled

SET_UP = ("setup date", "deployment start", "deployment date", "deployed", "setup", "date set", "start date")
RETRIEVED = ("retrieval date", "deployment end", "retrieved", "retrieval", "date retrieved", "end date")
MOST_PROBLEMS = 20
EPOCH = date(1970, 1, 1)

Period = tuple[int, int]  # its first and last day, counted from 1970


def period_columns(sheet: Sheet) -> list[int]:
    """In pairs: set-up and retrieval, and then camtrapR's periods in which the camera did not work."""
    problems = (((f"Problem{n}_from",), (f"Problem{n}_to",)) for n in range(1, MOST_PROBLEMS))
    columns: list[int] = []
    for first, last in ((SET_UP, RETRIEVED), *problems):
        if (start := sheet.column(*first)) is None or (end := sheet.column(*last)) is None:
            break
        columns += [start, end]
    return columns


def _without(periods: list[Period], gap: Period) -> list[Period]:
    parts = (
        part for first, last in periods for part in ((first, min(last, gap[0] - 1)), (max(first, gap[1] + 1), last))
    )
    return [(first, last) for first, last in parts if first <= last]


def working_periods(sheet: Sheet, sites: list[str]) -> dict[str, list[Period]]:
    """``sites`` has the site of each row. A row with a blank date has none."""
    columns = period_columns(sheet)
    day_first = day_comes_first(cells[column] for _, cells in sheet.rows for column in columns)
    found = defaultdict[str, list[Period]](list)
    problems = []
    for site, (number, cells) in zip(sites, sheet.rows, strict=True):
        periods: list[Period] = []
        for pair, texts in enumerate((cells[a], cells[b]) for a, b in zip(columns[::2], columns[1::2], strict=True)):
            if any(map(is_unknown, texts)):
                continue
            moments = (read_moment(with_date_spelled(text), day_first) for text in texts)
            days = [(moment.time.date() - EPOCH).days for moment in moments if moment]
            if len(days) < 2 or days[0] > days[1]:
                problems.append(
                    f"{sheet.title}, row {number}: '{texts[0]}' to '{texts[1]}' is not a period that can be read in "
                    "only one way. Write the earlier date first, each as in 2026-05-03."
                )
            else:
                periods = _without(periods, (days[0], days[1])) if pair else [(days[0], days[1])]
        found[site] += periods
    refuse_all(problems)
    return {site: periods for site, periods in found.items() if site and periods}
