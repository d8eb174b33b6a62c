"""Which encoding a text file has."""

from __future__ import annotations

import chardet

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
WESTERN = "cp1252"
CODE_PAGES = {WESTERN: "Western (Windows-1252)", "cp1251": "Cyrillic (Windows-1251)", "cp932": "Japanese (Shift-JIS)"}
# A sheet is mostly ASCII, so chardet is never sure of a code page. Below this it is only guessing.
LEAST_CONFIDENCE = 0.03


def encoding_of(content: bytes) -> str | None:
    """None for what is not text."""
    found = chardet.detect(
        content.rstrip(b"\x1a\r\n"),  # DOS ends a file with Ctrl-Z, which chardet takes for binary
        max_bytes=len(content) + 1,  # the only accent may be in the last row
        include_encodings=(*UNICODE, *CODE_PAGES),
        no_match_encoding=WESTERN,
        compat_names=False,
    )
    return WESTERN if found["encoding"] in CODE_PAGES and found["confidence"] < LEAST_CONFIDENCE else found["encoding"]


def note_on_encoding(encoding: str | None, title: str) -> list[str]:
    """A file in a code page does not say which one it is in."""
    if encoding not in CODE_PAGES:
        return []
    return [f"{title} is read as {CODE_PAGES[encoding]}. If its names look wrong, save it as CSV (UTF-8)."]
