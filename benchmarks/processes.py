"""What a whole Python process costs. Peak memory is read as Linux reports it."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A child's peak starts from its parent's size, so a small go-between starts and measures it.
MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def run(home: Path, *arguments: object, warm: bool = False) -> Cost:
    """With an empty ``home``, and so an empty cache, unless ``warm``."""
    if not warm:
        shutil.rmtree(home, ignore_errors=True)
    command = [sys.executable, "-c", MEASURED, sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    figures = subprocess.check_output(command, env=os.environ | {"GMIL_HOME": str(home)}).split()
    return Cost(time.perf_counter() - start, *map(float, figures))
