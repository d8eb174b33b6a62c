"""How long work reports its progress, and how it is cancelled."""

from __future__ import annotations

from collections.abc import Callable

# Called with what is being done and the part of it that is finished (0 to 1). It may raise to cancel.
Progress = Callable[[str, float], None]


def silent(stage: str, fraction: float) -> None:
    """Report to nobody."""
