"""Keeping matrix products on one thread.

Results then do not depend on the number of cores, and NumPy's and SciPy's separate thread pools
do not fight over them, which makes a fit several times slower.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401 (its library must be loaded to be limited)
from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so it holds until the last thread that asked for it is done."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
