"""The log of verdicts. Rows are only added, or removed by an undo, so two tabs cannot overwrite each other."""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime

import pandas as pd

from gmil_core.project import database
from gmil_core.project.species import Species
from gmil_core.workflows.annotation import PLACE_COLUMNS
from gmil_core.workflows.placing import NO, UNSURE, YES, Placed, Verdict, place_verdicts, verdict_on
from gmil_core.workflows.survey import Layout

WORDS = {YES: "yes", NO: "no", UNSURE: "unsure"}


def record(species: Species, layout: Layout, answers: Mapping[int, int], reviewer: str) -> str:
    """Save answers for these rows of the layout. They are on disk on return. Returns the name for ``undo``."""
    batch, now = secrets.token_hex(8), datetime.now(UTC).isoformat(timespec="seconds")
    given = [verdict_on(layout, int(row), answer) for row, answer in answers.items()]
    rows = [(species.id, v.file, v.segment, json.dumps(v.box), v.shape, v.answer, reviewer, now, batch) for v in given]
    with database.transaction(species.project.path) as db:
        db.executemany("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return batch


def undo(species: Species, batch: str) -> None:
    species.project.query("DELETE FROM verdicts WHERE species = ? AND batch = ?", species.id, batch)


def state(species: Species) -> list[int]:
    """Changes with every verdict and undo."""
    return list(species.project.query("SELECT count(*), total(id) FROM verdicts WHERE species = ?", species.id)[0])


def placed(species: Species, layout: Layout) -> Placed:
    rows = species.project.query(
        "SELECT file, segment, box, shape, answer FROM verdicts WHERE species = ? ORDER BY id", species.id
    )
    return place_verdicts(
        layout, [Verdict(file, segment, tuple(json.loads(box)), *rest) for file, segment, box, *rest in rows]
    )


def log_table(species: Species, medium: str) -> pd.DataFrame:
    """Every verdict ever given, with its place at the time."""
    rows = species.project.query(
        "SELECT file, box, answer, reviewer, time FROM verdicts WHERE species = ? ORDER BY id", species.id
    )
    places = PLACE_COLUMNS[medium]
    records = [
        {
            "file": file,
            **dict(zip(places, json.loads(box), strict=False)),
            "answer": WORDS.get(answer, "cleared"),
            "reviewer": who,
            "time": when,
        }
        for file, box, answer, who, when in rows
    ]
    return pd.DataFrame(records, columns=["file", *places, "answer", "reviewer", "time"])
