"""What a project learned from its files without labels. It is kept, so that a new file changes no other's features."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict

from gmil_core.formats.container import DAMAGE, pack, unpack
from gmil_core.media.cache import FILES_TO_LEARN_FROM
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor, Recipe, UnknownRecipeError
from gmil_core.project.fingerprints import fingerprint
from gmil_core.project.project import Project


def extractor_bytes(extractor: Extractor, digests: Collection[str]) -> bytes:
    document, arrays = extractor.for_any_network().entries()
    return pack(document | {"from": sorted(digests)[:FILES_TO_LEARN_FROM], "files": len(digests)}, arrays)


def kept_extractor(project: Project, cut: CutSettings, digests: Collection[str]) -> tuple[Extractor, int] | None:
    """With how many files the project had then. It serves while any that it was learned from is among these."""
    for (content,) in project.query("SELECT content FROM extractors WHERE cut = ?", fingerprint(asdict(cut))):
        with suppress(*DAMAGE, UnknownRecipeError):  # then it is learned again
            document, arrays = unpack(content)
            extractor = Extractor.from_entries(document, arrays)
            if extractor.recipe == Recipe.newest(cut) and not set(document["from"]).isdisjoint(digests):
                return extractor, document["files"]
    return None


def keep_extractor(project: Project, cut: CutSettings, extractor: Extractor, digests: Collection[str]) -> None:
    project.query(
        "REPLACE INTO extractors VALUES (?, ?)", fingerprint(asdict(cut)), extractor_bytes(extractor, digests)
    )


def forget_extractors(project: Project) -> None:
    project.query("DELETE FROM extractors")
