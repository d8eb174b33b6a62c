"""`gmil app`: the same as `streamlit run app.py`, wherever the package is installed."""

from __future__ import annotations

import os
from argparse import Namespace

from streamlit.web.cli import main as streamlit

from gmil_core.disk import app_root
from gmil_core.pipeline.reading.workers import JOBS_VARIABLE, SCHEDULER_VARIABLE


def run(arguments: Namespace) -> None:
    for option, variable in (("jobs", JOBS_VARIABLE), ("scheduler", SCHEDULER_VARIABLE)):
        if value := vars(arguments).get(option):
            os.environ[variable] = str(value)
    # Streamlit reads .streamlit/config.toml beside app.py: loopback only, no statistics.
    streamlit(["run", str(app_root() / "app.py")], prog_name="streamlit")
