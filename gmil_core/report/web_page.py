"""The report as one HTML file, which fetches nothing."""

from __future__ import annotations

import base64
from pathlib import Path

from jinja2 import Environment

from gmil_core.report.document import Document


def _address(content: bytes, kind: str = "") -> str:
    kind = kind or ("image/png" if content.startswith(b"\x89PNG") else "image/jpeg")
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def as_html(document: Document) -> bytes:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["address"] = _address
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    blocks = [(type(block).__name__, block) for block in document.blocks]
    return template.render(document=document, blocks=blocks).encode(errors="replace")
