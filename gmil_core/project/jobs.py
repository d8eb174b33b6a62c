"""Background jobs. They belong to the server, not to a page, so no click or refresh ends them."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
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

    def _progress(self, stage: str, fraction: float) -> None:
        if self._stop:
            raise _Cancelled
        if stage != self.stage or fraction < self.fraction:
            self._pace.clear()
        if not self._pace or time.monotonic() >= self._pace[-1][0] + 1:
            self._pace.append((time.monotonic(), fraction))
        self.stage = stage
        self.fraction = fraction

    def _run(self, work: Callable[[Progress], None]) -> None:
        try:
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


_jobs: dict[str, Job] = {}
_lock = threading.Lock()


def refuse_while_busy(project_key: str) -> None:
    if (current := _jobs.get(project_key)) and current.running:
        raise InputError(f"{current.title} is still running. Wait for it, or cancel it.")


def start_job(project_key: str, title: str, work: Callable[[Progress], None]) -> Job:
    """One job at a time for each project."""
    with _lock:
        refuse_while_busy(project_key)
        job = _jobs[project_key] = Job(title)
    threading.Thread(target=job._run, args=(work,), name=title, daemon=True).start()
    return job


def latest_job(project_key: str) -> Job | None:
    return _jobs.get(project_key)


def forget_job(project_key: str) -> None:
    with _lock:
        if (job := _jobs.get(project_key)) and not job.running:
            del _jobs[project_key]
