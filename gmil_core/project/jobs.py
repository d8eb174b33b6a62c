"""Background jobs. They belong to the server, not to a page, so no click or refresh ends them."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError
from gmil_core.progress import Progress

PACE_AFTER_S = 3
PACE_OVER_S = 60


class _Cancelled(BaseException):
    """Not an Exception, so that no handler for bad files can swallow it."""


@dataclass
class Job:
    title: str
    stage: str = "Starting"
    fraction: float = 0.0
    error: str | None = None
    cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)
    _stop: bool = False
    _begun: bool = False
    _due: threading.Event = field(default_factory=threading.Event)
    _pace: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=PACE_OVER_S))

    @property
    def running(self) -> bool:
        return not self.finished.is_set()

    @property
    def seconds_left(self) -> float | None:
        """In this stage, at its recent pace: files that were done before go by much faster than the rest."""
        if len(pace := list(self._pace)) < PACE_AFTER_S or self.fraction <= pace[0][1]:
            return None
        return (1 - self.fraction) * (pace[-1][0] - pace[0][0]) / (self.fraction - pace[0][1])

    def cancel(self) -> None:
        self._stop = True
        self._due.set()

    def _progress(self, stage: str, fraction: float) -> None:
        if self._stop:
            raise _Cancelled
        if stage != self.stage or fraction < self.fraction:
            self._pace.clear()
        if not self._pace or time.monotonic() >= self._pace[-1][0] + 1:
            self._pace.append((time.monotonic(), fraction))
        self.stage = stage
        self.fraction = fraction

    def _run(self, work: Callable[[Progress], None], after: Sequence[Job], pause_s: float) -> None:
        try:
            self._due.wait(pause_s)
            for earlier in after:
                earlier.finished.wait()
            with _lock:
                self._begun = True
            self._progress(self.stage, 0.0)
            work(self._progress)
        except _Cancelled:
            self.cancelled = True
        except InputError as error:
            self.error = str(error)
        except OSError as error:
            self.error = explain_os_error(error)
        except MemoryError:
            self.error = "The computer ran out of memory. Use larger segments or fewer files."
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = f"This is a fault in gmil ({error!r}). Your work is safe; the terminal has the details."
        finally:
            self.finished.set()

    def _start(self, work: Callable[[Progress], None], after: Sequence[Job], pause_s: float = 0) -> None:
        threading.Thread(target=self._run, args=(work, after, pause_s), name=self.title, daemon=True).start()


_jobs: dict[str, Job] = {}
_quiet: dict[str, list[Job]] = {}
_lock = threading.Lock()


def _is_busy(project_key: str) -> bool:
    return bool((current := _jobs.get(project_key)) and current.running)


def _refuse_if_busy(project_key: str) -> None:
    if _is_busy(project_key):
        raise InputError(f"{_jobs[project_key].title} is still running. Wait for it, or cancel it.")


def _quiet_jobs(project_key: str) -> list[Job]:
    return [job for job in _quiet.get(project_key, ()) if job.running]


def _cancel_quiet_jobs(project_key: str) -> list[Job]:
    for job in (jobs := _quiet_jobs(project_key)):
        job.cancel()
    return jobs


def stop_quiet_jobs(project_key: str) -> None:
    for job in _cancel_quiet_jobs(project_key):
        job.finished.wait()


@atexit.register
def stop_all_quiet_jobs() -> None:
    """Python crashes if it ends while a thread is inside a decoder."""
    for project_key in list(_quiet):
        stop_quiet_jobs(project_key)


def refuse_while_busy(project_key: str) -> None:
    """Quiet jobs give way instead."""
    _refuse_if_busy(project_key)
    stop_quiet_jobs(project_key)


def start_job(project_key: str, title: str, work: Callable[[Progress], None]) -> Job:
    """One job at a time for each project."""
    with _lock:
        _refuse_if_busy(project_key)
        job = _jobs[project_key] = Job(title)
        job._start(work, _cancel_quiet_jobs(project_key))
    return job


def start_quietly(project_key: str, title: str, work: Callable[[Progress], None], pause_s: float) -> Job | None:
    """For work that nobody asked for. Such jobs take turns, and one that has yet to begin stands for its namesakes."""
    with _lock:
        if _is_busy(project_key):
            return None
        jobs = _quiet_jobs(project_key)
        job = next((each for each in jobs if each.title == title and not (each._begun or each._stop)), None)
        if job is None:
            (job := Job(title))._start(work, jobs, pause_s)
            _quiet[project_key] = [*jobs, job]
        if not pause_s:
            job._due.set()
    return job


def is_working_quietly(project_key: str) -> bool:
    return bool(_quiet_jobs(project_key))


def latest_job(project_key: str) -> Job | None:
    return _jobs.get(project_key)


def forget_job(project_key: str) -> None:
    with _lock:
        if (job := _jobs.get(project_key)) and not job.running:
            del _jobs[project_key]
