"""Format 1's runs, comparisons and samples. They keep their numbers, and stay as current or stale as they were."""

from __future__ import annotations

import json
import sqlite3
from contextlib import suppress

from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.project.migration.format1 import Format1
from gmil_core.project.migration.settings import truth_of
from gmil_core.project.store.fingerprints import fingerprint

FILES = "the files"
CUT = "the way files are cut"
TRUTH = "the truth"


def _run(db: sqlite3.Connection, old: Format1, content: bytes) -> bytes:
    """It learns its files' digests, if those on record are the ones that it saw, and the project keeps its filters."""
    document, arrays = unpack(content)
    digests = {name: old.digests.get(name, "") for name in document["report"]["statuses"]}
    document["contents"] = digests if fingerprint(digests) == document["inputs"][FILES] else dict.fromkeys(digests, "")
    if (cut := document["inputs"].get(CUT)) and (known := set(digests.values()) - {""}):
        model, model_arrays = unpack(arrays["model"].tobytes())
        entries = {name: model[name] for name in ("recipe", "cut", "columns")}
        learned = {name: array for name, array in model_arrays.items() if name.startswith("learned/")}
        learned.pop("learned/probe", None)
        content = pack(entries | {"from": sorted(known)[:200], "files": len(known)}, learned)
        db.execute("REPLACE INTO extractors VALUES (?, ?)", (cut, content))
    return pack(document, arrays)


def _comparison(old: Format1, species: int, content: bytes) -> bytes:
    document = json.loads(content)
    same_truth = document.pop("truth") == [old.of(species, "truth"), old.settings.get("truth")]
    document["inputs"][TRUTH] = fingerprint(truth_of(old, species)) if same_truth else ""
    return json.dumps(document).encode()


def move_results(db: sqlite3.Connection, old: Format1) -> None:
    for number, species, name in db.execute("SELECT id, species, name FROM old_results ORDER BY id").fetchall():
        (content,) = db.execute("SELECT content FROM old_results WHERE id = ?", (number,)).fetchone()
        with suppress(*DAMAGE):  # a damaged result must not lock anyone out of their labels
            if name == "run":
                content = _run(db, old, content)
            elif name in ("comparison", "experiment"):
                content = _comparison(old, species, content)
        db.execute("INSERT INTO results VALUES (?, ?, ?, ?)", (number, species, name, content))
    for species in old.species:
        changes = json.dumps(old.of(species, "changes")).encode()
        db.execute("INSERT INTO results (species, name, content) VALUES (?, 'changes', ?)", (species, changes))
