"""The components' scripts and styles, as the text that Streamlit takes."""

from __future__ import annotations

import re
from importlib.resources import files

SIBLING_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";$', re.MULTILINE)


def asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def script(name: str) -> str:
    """A script with its imports pasted in: Streamlit loads it from a blob, where relative paths lead nowhere."""
    return SIBLING_IMPORT.sub(lambda found: asset(found[1]), asset(name))
