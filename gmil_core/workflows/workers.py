"""Running one function over many files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, cpu_count, delayed

from gmil_core.threads import one_thread

MOST_DEFAULT_JOBS = 8


@dataclass(frozen=True)
class Workers:
    """Threads, since decoding and the arithmetic release the interpreter's lock and threads start at once."""

    jobs: int | None = None

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Results in the order of ``arguments``, as they come."""
        jobs = self.jobs or min(cpu_count(), MOST_DEFAULT_JOBS)
        with one_thread():
            run = Parallel(jobs, prefer="threads", return_as="generator")
            yield from run(delayed(function)(*each) for each in arguments)
