"""The components' scripts and styles, as the text that Streamlit takes."""

from __future__ import annotations

import posixpath
import re
from importlib.resources import files

RELATIVE_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[\w./]+)";$', re.MULTILINE)


def asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def script(name: str) -> str:
    """A script with its imports pasted in, each once: Streamlit loads it from a blob, where relative paths fail.

    The modules then share one scope, so their top-level names must differ.
    """
    pasted: set[str] = set()

    def paste(path: str) -> str:
        if (path := posixpath.normpath(path)) in pasted:
            return ""
        pasted.add(path)
        return RELATIVE_IMPORT.sub(lambda found: paste(posixpath.join(posixpath.dirname(path), found[1])), asset(path))

    return paste(name)
