"""Cover as a reader's table, which the Results page shows too."""

from __future__ import annotations

import pandas as pd


def _number(values: pd.Series, form: str) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else form.format(value))


def cover_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Of the table by site, or by plot."""
    if "site" in table:
        places = {"Site": table.site}
    else:
        table = table[table.ground_ha > 0]
        places = {"Plot": table["plot"]} if table["plot"].any() else {}
        places |= {"Mosaic": table.file} if table.file.nunique() > 1 or not places else {}
    columns = places | {
        "Class": table.species,
        "Cover": _number(table.cover, "{:.1f}%").replace("", "not measured"),
        "95% interval": _number(table.cover_low, "{:.1f} to ") + _number(table.cover_high, "{:.1f}%"),
        **({"Hectares": _number(table.cover_ha, "{:.4g}")} if "cover_ha" in table else {}),
        "Points": _number(table.points, "{:,.0f}"),
        "Points without a model": _number(table.plain_points, "{:,.0f}"),
    }
    return pd.DataFrame(columns).sort_values(list(places), kind="stable")
