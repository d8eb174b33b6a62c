"""Typed records as rows of the database."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from gmil_core.project.store.database import damaged

Record = TypeVar("Record")


def as_rows(fields: Mapping[str, object]) -> list[tuple[str, str]]:
    """A row for each field, so that two tabs can change different ones."""
    return [(name, msgspec.json.encode(value).decode()) for name, value in fields.items()]


def from_rows(kind: type[Record], rows: Iterable[tuple[str, str]], path: Path) -> Record:
    try:
        return msgspec.convert({name: msgspec.json.decode(value) for name, value in rows}, kind)
    except msgspec.MsgspecError as error:
        raise damaged(path, error) from error
