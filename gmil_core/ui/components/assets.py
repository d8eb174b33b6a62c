"""The components' scripts and styles, as the text that Streamlit takes.

Streamlit loads a script from a blob, where relative imports fail, so each component's modules come as one bundle.
`.ci/bundle` builds them.
"""

from __future__ import annotations

from importlib.resources import files


def asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
