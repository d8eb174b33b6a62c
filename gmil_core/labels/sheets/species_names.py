"""Cells that list species by name."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable
from enum import IntEnum

from gmil_core.formats.cells import is_unknown, spelling_key

NO_SPECIES = {
    *("none", "nothing", "-", "no", "absent", "0", "negative"),
    *("noise", "background", "nocall", "no call", "silence", "empty", "blank"),
}
UNIDENTIFIED = re.compile(
    r"(unknown|unidentified|unid|unclassified|indet)\b.*|unk|no ?id|no cv result|null"
    r"|not sure|(bird|bat|animal) spp?\.?"
)
DOUBT = re.compile(
    r"\?|\b(maybe|perhaps|possibl[ey]|probabl[ey]|likely|uncertain|unsure|unconfirmed)\b|\b(poss|prob|cf)\b\.?",
    re.IGNORECASE,
)
AND = re.compile(r" (?:and|&|\+) ")
# What may stand around a name without making it another: `owl/wren`, `owl (distant)`, `owl x2`.
ASIDE = re.compile(r"/| or |\(.*\)|\bx ?\d+\b|\b\d+ ?x?\b")
# A family, an order or a class may hold the target. With no list of taxa to ask, any of them is unknown for it.
HIGHER_TAXON = re.compile(
    r"\w+(idae|inae|aceae|oidea|iformes|ales|optera|opsida|phyta|poda)|aves|mammalia|amphibia|reptilia|insecta|animalia"
    r"|plantae|fungi|chordata|anura|carnivora|rodentia|lagomorpha|primates|\w+dactyla|cetacea|squamata|odonata|diptera"
    r"|(bird|bat|mammal|animal|insect|frog|rodent|plant)s?"
)
BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)", re.DOTALL)
QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


class Mention(IntEnum):
    """What a cell says of one species. Within a cell, the highest counts."""

    BLANK = 0
    NOTHING_THERE = 1
    ANOTHER = 2
    DOUBTFUL = 3
    NAMED = 4


def name_key(name: str) -> str:
    """One for `Cetti's Warbler` and `cetti's_warbler`, with either apostrophe."""
    return spelling_key(re.sub(r"[_-]", " ", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def _items(cell: str) -> list[str]:
    """Separated by commas, semicolons, bars or lines, or written as Python, JSON and R write lists."""
    if bracketed := BRACKETED.fullmatch(cell):
        cell = "".join(bracketed.groups(""))
        if not cell.strip():
            return ["none"]
        if cell.lstrip()[0] in "'\"":
            return [single or double or "none" for single, double in QUOTED.findall(cell)]
    return [" ".join(item.split()) for item in re.split(r"[;,|\n]", cell) if item.strip()]


def _plain(item: str) -> str:
    return " ".join(re.sub(r"\(\s*\)", "", DOUBT.sub("", item)).split()).strip(" -:")


def _is_unidentified(name: str) -> bool:
    return is_unknown(name) or bool(UNIDENTIFIED.fullmatch(name.casefold()))


def species_in(cell: str) -> list[str]:
    names = map(_plain, _items(cell))
    return [name for name in names if name.casefold() not in NO_SPECIES and not _is_unidentified(name)]


def _codes_in(name: str, target: str) -> list[str]:
    """`MYLU EPFU` and `MyluEpfu` as their parts, if one of them is the target."""
    parts = re.split(r"[ _+-]+", name)
    if len(parts) == 1 and len(target) > 3 and not len(name) % len(target):
        parts = [name[start : start + len(target)] for start in range(0, len(name), len(target))]
    return parts if target in parts and len(parts) > 1 else []


def _mention(item: str, target: str, alone: Collection[str] = ()) -> Mention:
    name = spelling_key(_plain(item))
    if target in (spelling_key(item), *AND.split(spelling_key(item))):
        return Mention.NAMED
    if spelling_key(item) in NO_SPECIES:
        return Mention.NOTHING_THERE
    if name in NO_SPECIES or _is_unidentified(name) or (DOUBT.search(item) and target in name):
        return Mention.DOUBTFUL
    if codes := _codes_in(name, target):
        if all(code in alone for code in codes):
            return Mention.NAMED
        if item.isupper() or len(set(map(len, codes))) == 1:  # unlike `barn owl` for `owl`
            return Mention.DOUBTFUL
    group = re.sub(r" spp?$", "", name)
    words = target.split()
    is_its_group = group != target and (group in (words[0], words[-1]) or HIGHER_TAXON.fullmatch(group))
    is_within_it = len(words) == 2 and name.startswith(f"{target} ") and len(name.split()) == 3  # a subspecies, perhaps
    if is_its_group or is_within_it or target in map(str.strip, ASIDE.split(name)):
        return Mention.DOUBTFUL
    return Mention.ANOTHER


def mention_of(target: str, cell: str, alone: Collection[str] = ()) -> Mention:
    """``alone`` are the keys of the names that the sheet lists."""
    if is_unknown(cell) and "?" not in cell:
        return Mention.BLANK
    return max((_mention(item, spelling_key(target), alone) for item in _items(cell)), default=Mention.BLANK)


def lookalikes(target: str, names: Iterable[str]) -> list[str]:
    """Other names that may have been meant for the target."""
    wanted = spelling_key(target)
    others = {spelling_key(name): name for name in names if _mention(name, wanted) != Mention.NAMED}
    close = difflib.get_close_matches(wanted, others, cutoff=0.85)
    return [name for key, name in others.items() if key in close or re.search(rf"\b{re.escape(wanted)}\b", key)]
