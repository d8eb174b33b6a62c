"""Messages and progress bars, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tqdm import tqdm

from gmil_core.progress import Progress

if TYPE_CHECKING:
    from gmil_core.pipeline.report import Report

PROBLEMS_SHOWN = 5


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar that follows the stages. Nothing is drawn unless standard error is a terminal."""
    layout = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None, miniters=0) as bar:

        def progress(stage: str, fraction: float) -> None:
            if not bar.disable:
                if stage != bar.desc:
                    bar.set_description_str(stage, refresh=False)
                    bar.reset()
                bar.update(fraction - bar.n)

        yield progress


def say_report(report: Report) -> None:
    say(report.summary())
    problems = sorted(report.reasons, key=lambda name: (report.statuses[name], name))
    for name in problems[:PROBLEMS_SHOWN]:
        say(f"  {report.statuses[name]}: {name}: {' '.join(report.reasons[name])}")
    if len(problems) > PROBLEMS_SHOWN:
        say(f"  and {len(problems) - PROBLEMS_SHOWN:,} more; --report lists them all.")
