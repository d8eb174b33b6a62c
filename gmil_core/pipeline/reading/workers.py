"""Running one function over many files: on this computer, or on a Dask cluster."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gmil_core.errors import InputError, import_extra
from gmil_core.threads import one_thread

JOBS_VARIABLE = "GMIL_JOBS"
SCHEDULER_VARIABLE = "GMIL_SCHEDULER"
MOST_DEFAULT_JOBS = 8
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
NO_WORKER_SECONDS = 30  # long enough for a nanny to start a worker again
POLL_SECONDS = 1
TASKS_PER_THREAD = 4
Results = Generator[Any, None, None]


def _default_jobs() -> int:
    from joblib import cpu_count  # slow to import; it knows a container's share of the cores

    return min(int(cpu_count()), MOST_DEFAULT_JOBS)


def _on_worker(function: Callable[..., Any], *arguments: Any) -> Any:
    for path in arguments:
        if isinstance(path, Path) and not path.parent.exists():
            raise InputError(f"A worker cannot see {path.parent}. Mount the files at the same path on every machine.")
    with one_thread():
        return function(*arguments)


def _started_ahead(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """``Executor.map`` and joblib would run on through all the files, and hold every result until it is wanted."""
    pending = deque[Any]()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft()
    yield from pending


def _map_on_threads(function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]], jobs: int) -> Results:
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = (pool.submit(function, *each) for each in arguments)
        yield from (future.result() for future in _started_ahead(futures, TASKS_PER_THREAD * jobs))
    finally:
        pool.shutdown(cancel_futures=True)  # Python crashes if it ends while a thread is inside a decoder


def _result_from_cluster(client: Any, future: Any) -> Any:
    """Dask itself would wait for ever for a new worker."""
    last_seen = time.monotonic()
    while True:
        try:
            return future.result(timeout=POLL_SECONDS)
        except TimeoutError:
            if future.done():
                return future.result()
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > NO_WORKER_SECONDS:
            raise InputError(
                f"The cluster's last worker has gone. Start `dask worker {client.scheduler.address}` "
                "and run this again; finished files are kept."
            )


@dataclass(frozen=True)
class Workers:
    """Local jobs are threads: decoding and the arithmetic release the interpreter's lock, and threads start at once."""

    jobs: int | None = None
    scheduler: str | None = None

    @classmethod
    def from_environment(cls) -> Workers:
        """For the app, whose operator chooses: a visitor must not make the server call any address."""
        jobs = os.environ.get(JOBS_VARIABLE, "")
        if jobs and not (jobs.isdecimal() and int(jobs)):
            raise InputError(
                f"{JOBS_VARIABLE} is '{jobs}'. Set it to a whole number from 1 up, and start the app again."
            )
        return cls(int(jobs) if jobs else None, os.environ.get(SCHEDULER_VARIABLE) or None)

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> Results:
        """Results in the order of ``arguments``, as they come."""
        if not arguments:
            return
        if self.scheduler:
            yield from self._map_on_cluster(function, arguments)
            return
        jobs = self.jobs or _default_jobs()
        with one_thread():
            if jobs == 1:
                yield from (function(*each) for each in arguments)
            else:
                yield from _map_on_threads(function, arguments, jobs)

    def _map_on_cluster(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> Results:
        distributed = import_extra("distributed", "dask")
        try:
            client = distributed.Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.scheduler}. Start `dask scheduler`, or check the address."
            ) from error
        with client:
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError as error:
                raise InputError(f"The cluster has no workers. Start `dask worker {self.scheduler}`.") from error
            # A task rather than scattered data, so that Dask can make it again when a worker dies.
            shared = client.submit(lambda: function, pure=False)
            ahead = TASKS_PER_THREAD * sum(client.nthreads().values())
            futures = (client.submit(_on_worker, shared, *each, pure=False) for each in arguments)
            try:
                yield from (_result_from_cluster(client, future) for future in _started_ahead(futures, ahead))
            except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
                raise InputError(
                    f"The cluster gave up ({error}). Mend it and run this again; finished files are kept."
                ) from error
