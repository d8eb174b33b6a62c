"""Format 2 told Cyrillic and Japanese sheets by their words. Those that a project has used become UTF-8."""

from __future__ import annotations

import base64
import json
import sqlite3
from contextlib import suppress


def recode_sheets(db: sqlite3.Connection) -> None:
    """A sheet is in such a code page if it holds, so encoded, a species or a file name that was read from it."""
    bodies = {number: json.loads(body) for number, body in db.execute("SELECT id, body FROM statements")}
    names = {
        name
        for body in bodies.values()
        for name in (body.get("target") or "", *body.get("files", ()), *body.get("meant", ()))
        if not name.isascii()
    }
    for number, body in bodies.items():
        content = base64.b64decode(body.get("content", ""))
        for code_page in ("cp1251", "cp932"):
            encoded = (
                name.encode(code_page)
                for name in names
                if "?" not in name.encode(code_page, "replace").decode(code_page)
            )
            if not content.startswith(b"PK") and any(name in content for name in encoded):
                with suppress(UnicodeDecodeError):
                    body["content"] = base64.b64encode(content.decode(code_page).encode()).decode()
                    db.execute("UPDATE statements SET body = ? WHERE id = ?", (json.dumps(body).encode(), number))
                    break
