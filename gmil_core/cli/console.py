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


def say_problems(report: Report, earlier: Report | None = None) -> None:
    """Leaves out what was said of an ``earlier`` state of the report."""
    known = earlier.reasons if earlier else {}
    fresh = {name: [each for each in said if each not in known.get(name, [])] for name, said in report.reasons.items()}
    names = sorted((name for name in fresh if fresh[name]), key=lambda name: (report.statuses[name], name))
    for name in names[:PROBLEMS_SHOWN]:
        say(f"  {report.statuses[name]}: {name}: {' '.join(fresh[name])}")
    if len(names) > PROBLEMS_SHOWN:
        say(f"  and {len(names) - PROBLEMS_SHOWN:,} more; --report lists them all.")


def say_report(report: Report, earlier: Report | None = None) -> None:
    say(report.summary())
    say_problems(report, earlier)
