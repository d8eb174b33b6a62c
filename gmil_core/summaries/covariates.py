"""The sites' covariates, as columns that R's formulas and `unmarked` take."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from gmil_core.errors import name_some
from gmil_core.formats.cells import is_unknown, to_number
from gmil_core.metadata.sheets import Metadata

MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _maybe_thousands(numbers: Iterable[str], separator: str) -> str:
    """One of them, unless another shows that the separator is for decimals."""
    separated = [text for text in numbers if separator in text]
    return separated[0] if separated and all(map(MAYBE_THOUSANDS.fullmatch, separated)) else ""


def _r_name(header: str, taken: Collection[str]) -> str:
    """R would turn `bio 1` into `bio.1`, which `unmarked` takes for an occasion's column."""
    name = re.sub(r"\W+", "_", header).strip("_")
    while name in taken or not name[:1].isalpha():
        name = f"site_{name}"
    return name


def covariate_table(metadata: Metadata, sites: Sequence[str], taken: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """By site, with notes. No column has a name that is ``taken``."""
    by_site: dict[str, dict[str, str]] = {}
    for site, values in metadata.covariates.items():
        by_site.setdefault(site.casefold(), {}).update(values)
    typed = (text for values in by_site.values() for text in values.values() if to_number(text) is not None)
    separator = "." if any("," in text and not MAYBE_THOUSANDS.fullmatch(text) for text in typed) else ","
    columns: dict[str, pd.Series] = {}
    notes = []
    for header in dict.fromkeys(header for values in by_site.values() for header in values):
        cells = {site: by_site.get(site.casefold(), {}).get(header, "") for site in sites}
        if not (texts := {site: text for site, text in cells.items() if not is_unknown(text)}):
            continue
        numbers = {site: to_number(text) for site, text in texts.items()}
        words = [texts[site] for site, number in numbers.items() if number is None]
        is_numeric = not words
        if words and len(words) < len(texts) / 2:
            notes.append(f"The covariate '{header}' is kept as text, because '{words[0]}' is not a number.")
        elif is_numeric and (doubtful := _maybe_thousands(texts.values(), separator)):
            is_numeric = False
            notes.append(
                f"The covariate '{header}' is kept as text: the '{separator}' in '{doubtful}' could mark thousands or "
                "decimals. Write it with no mark for thousands, or with another number of decimals."
            )
        columns[_r_name(header, {*taken, *columns})] = pd.Series(numbers if is_numeric else texts)
        if lacking := [site for site in sites if site not in texts]:
            notes.append(
                f"The covariate '{header}' is NA at {name_some(lacking)}. A model that uses it must do without those "
                "sites: unmarked drops them, and spOccupancy stops."
            )
    return pd.DataFrame(columns, index=sites), notes
