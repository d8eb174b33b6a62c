"""What a project learned from its files without labels. It is kept, so that a new file changes no other's features."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.media.cache import FILES_TO_LEARN_FROM
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor, Recipe, UnknownRecipeError
from gmil_core.project.project import Project
from gmil_core.project.store.fingerprints import fingerprint


@dataclass(frozen=True)
class Kept:
    """``files`` is how many the project had then. ``reason`` says why its band was chosen.

    It is blank for a band that was given, and for one that an earlier release took, which therefore stays.
    """

    extractor: Extractor
    files: int
    reason: str


def _extractor_bytes(extractor: Extractor, digests: Collection[str], reason: str = "") -> bytes:
    document, arrays = extractor.for_any_network().entries()
    origin = {"from": sorted(digests)[:FILES_TO_LEARN_FROM], "files": len(digests), "reason": reason}
    return pack(document | origin, arrays)


def kept_extractor(project: Project, cut: CutSettings, digests: Collection[str]) -> Kept | None:
    """It serves while any of the files that it was learned from is among these."""
    for (content,) in project.query("SELECT content FROM extractors WHERE cut = ?", fingerprint(cut.as_stored())):
        with suppress(*DAMAGE, UnknownRecipeError):  # then it is learned again
            document, arrays = unpack(content)
            extractor = Extractor.from_entries(document, arrays)
            if extractor.recipe == Recipe.newest(cut) and not set(document["from"]).isdisjoint(digests):
                return Kept(extractor, document["files"], document.get("reason", ""))
    return None


def keep_extractor(
    project: Project, cut: CutSettings, extractor: Extractor, digests: Collection[str], reason: str
) -> None:
    content = _extractor_bytes(extractor, digests, reason)
    project.query("REPLACE INTO extractors VALUES (?, ?)", fingerprint(cut.as_stored()), content)


def forget_extractors(project: Project) -> None:
    project.query("DELETE FROM extractors")
