"""Which encoding a text file has."""

from __future__ import annotations

import re

import chardet

WESTERN = "cp1252"
USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", WESTERN)
OTHER_SCRIPTS = {"cp1251": "Cyrillic (Windows-1251)", "cp932": "Japanese (Shift-JIS)"}
BYTES_SAMPLED = 10**6
HIGH_BYTE = re.compile(rb"[\x80-\xff]")
WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
ACCENTED = re.compile(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]")
# No Western word is all accents, or has these signs in it. They are the first halves of kana and kanji.
FOREIGN = re.compile(
    rb"^[\xc0-\xff][\xe0-\xff]+$|[\x80-\xff]{4}|[\x81-\x83\x88\x8d\x8f\x90\x98\x9d].|[\x88-\x9f][\xa1-\xbf]"
)


def _foreign_words(content: bytes) -> bytes:
    """Empty if the text may be Western. A sheet is mostly ASCII, which leads chardet to take any script for that."""
    first = HIGH_BYTE.search(content)
    start = max(0, first.start() - 100) if first else len(content)
    words = {word for word in WORD.findall(content[start : start + BYTES_SAMPLED]) if not word.isascii()}
    foreign = {word for word in words if FOREIGN.search(word)}
    western = [word for word in words - foreign if ACCENTED.search(word)]
    return b" ".join(sorted(foreign)) if len(foreign) > len(western) else b""


def _detect(content: bytes, among: tuple[str, ...]) -> str | None:
    whole = len(content) + 1  # the only accent may be in the last row
    found = chardet.detect(
        content, max_bytes=whole, include_encodings=among, no_match_encoding=among[-1], compat_names=False
    )
    return found["encoding"]


def encoding_of(content: bytes) -> str | None:
    """None for what is not text."""
    found = _detect(content.rstrip(b"\x1a\r\n"), USUAL)  # DOS ends a file with Ctrl-Z, which chardet takes for binary
    if found == WESTERN and (words := _foreign_words(content)):
        return _detect(words, (*OTHER_SCRIPTS,))
    return found


def note_on_encoding(encoding: str | None, title: str) -> list[str]:
    if encoding not in OTHER_SCRIPTS:
        return []
    return [f"{title} is read as {OTHER_SCRIPTS[encoding]}. If its names look wrong, save it as CSV (UTF-8)."]
