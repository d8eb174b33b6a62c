"""Downloads that are made when they are asked for."""

from __future__ import annotations

import logging
import mimetypes
import time
from collections.abc import Callable
from itertools import count
from typing import Any

import streamlit as st
from streamlit import runtime

from gmil_core.errors import InputError
from gmil_core.progress import Progress
from gmil_core.ui.widgets import md

DOWNLOADS_KEPT = 3
SHOWN_AFTER_S = 1.0
_numbers = count()
# A download is made outside any page's run, of which Streamlit would warn each time.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").setLevel(logging.ERROR)


def _under_way() -> dict[str, tuple[float, float]]:
    """This tab's downloads, each with when it began and how far it is."""
    return st.session_state.setdefault("downloads under way", {})


def reporter(name: str) -> Progress:
    under_way = _under_way()
    cancelled = st.session_state.setdefault("downloads cancelled", set())

    def progress(stage: str, fraction: float) -> None:
        if name in cancelled:
            cancelled.discard(name)
            raise InputError(f"Making {name} was cancelled.")
        if name in under_way:
            under_way[name] = (under_way[name][0], fraction)

    return progress


def download_button(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    under_way = _under_way()
    mime = mimetypes.guess_type(name)[0] or "application/octet-stream"

    def made() -> bytes:
        under_way[name] = (time.monotonic(), 0.0)
        try:
            content = make()
        finally:
            under_way.pop(name, None)
        # Streamlit drops a file that no page refers to after two reruns in any tab, and a job's progress bar reruns
        # twice a second. So the latest few are referred to here, until later ones take their places.
        place = f"download {next(_numbers) % DOWNLOADS_KEPT}"
        if runtime.exists():
            runtime.get_instance().media_file_mgr.add(content, mime, place, name, is_for_static_download=True)
        return content

    st.download_button(label, made, name, mime, on_click="ignore", **options)


@st.fragment(run_every=1)
def show_downloads() -> None:
    for name, (began, fraction) in list(_under_way().items()):
        if (seconds := time.monotonic() - began) > SHOWN_AFTER_S:
            with st.container(key="downloads"):
                st.progress(fraction, f"Making {md(name)}: {seconds:.0f} s so far.")
                if fraction:  # else it is made in one step
                    st.button("Cancel", on_click=st.session_state["downloads cancelled"].add, args=(name,), key="stop")
            return
