"""`gmil app`: the same as `streamlit run app.py`, wherever the package is installed."""

from __future__ import annotations

from argparse import Namespace

from streamlit.web.cli import main as streamlit

from gmil_core.disk import app_root


def run(arguments: Namespace) -> None:
    # Streamlit reads .streamlit/config.toml beside app.py: loopback only, no statistics.
    streamlit(["run", str(app_root() / "app.py")], prog_name="streamlit")
