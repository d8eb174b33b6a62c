"""Which file to label next, and whether there are enough labels to train."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import Array, sum_within
from gmil_core.errors import count_of
from gmil_core.labels.labelling import Labelling
from gmil_core.media.segments import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.ranks import rank_within
from gmil_core.pipeline.site_days import SiteDays

ENOUGH_FILES = 10  # of each kind
# What a file loses of its worth, which is from 0 to 1, as the files before it from its site, or site and day, double.
SITE_COST = 0.1
DAY_COST = 0.1


@dataclass(frozen=True)
class Tally:
    """A file is ``yes`` if its label, a stretch, a point or a verdict says so, and else ``no`` if its label does.

    ``yes_places`` and ``no_places`` count stretches, points and verdicts. ``partly_no`` are the files that show
    what the target is not, without being a no: by such a place, or by a count or share with an upper end.
    """

    yes: int
    no: int
    unlabelled: int
    yes_places: int
    no_places: int
    partly_no: int

    @property
    def can_train(self) -> bool:
        return bool(self.yes and self.no + self.partly_no)

    @property
    def enough(self) -> bool:
        return min(self.yes, self.no + self.partly_no) >= ENOUGH_FILES

    @property
    def advice(self) -> str:
        """A sentence or two for the user."""
        if self.enough:
            return "That is enough to train. More labels will still help."
        lacking = {"with": ENOUGH_FILES - self.yes, "without": ENOUGH_FILES - self.no - self.partly_no}
        wanted = " and ".join(f"{count_of(more, 'more file')} {kind} it" for kind, more in lacking.items() if more > 0)
        start = "You can train now, but expect little" if self.can_train else "Training needs both a yes and a no"
        return f"{start}. Aim for {wanted}."


def tally(
    names: Collection[str], said: Labelling, segments: Segments | None = None, verdicts: Array | None = None
) -> Tally:
    """Of these files. ``verdicts`` are those on the ``segments`` of a run or a finder, if there is one."""
    places = [(name, label.present, 1) for (name, _), label in said.within.items()]
    if segments is not None and verdicts is not None:
        for present in (True, False):
            counts = sum_within(verdicts == present, segments.offsets)
            places += [(segments.names[file], present, int(counts[file])) for file in np.flatnonzero(counts)]
    labels = said.labels
    yes = {name for name, label in labels.items() if label.present} | {name for name, present, _ in places if present}
    no = labels.keys() - yes
    bounded = {
        name
        for name, label in labels.items()
        if label.kind != "presence" and label.high < (100 if label.kind == "share" else np.inf)
    }
    return Tally(
        yes=len(yes),
        no=len(no),
        unlabelled=len(set(names) - yes - no),
        yes_places=sum(count for _, present, count in places if present),
        no_places=sum(count for _, present, count in places if not present),
        partly_no=len((bounded | {name for name, present, _ in places if not present}) - no),
    )


def chances_by_file(annotation: Annotation) -> dict[str, float]:
    """A model's probability that each file holds the target."""
    overview = annotation.overview()
    return dict(zip(overview.file, overview.p_present, strict=True))


def offering_order(
    files: SiteDays,
    said: Labelling,
    chances: Mapping[str, float] | None = None,
    likeness: Mapping[str, float] | None = None,
) -> list[str]:
    """The unlabelled files, first to last. Sites and days with few labels come first, other things being equal.

    With a model, give ``chances_by_file``: the files that it is least sure of lead, or the likeliest while yeses are
    scarce. Before that, ``likeness`` (``LikenessIndex.best_by_file``) brings likely files forward while they are.
    A file with a yes on a stretch or point counts as labelled.
    """
    done = said.labels.keys() | {name for (name, _), label in said.within.items() if label.present}
    labelled = np.array([name in done for name in files.names], bool)
    counted = tally(files.names, said)
    seeking = counted.yes < ENOUGH_FILES and counted.yes <= counted.no
    worth = np.zeros(len(labelled))
    if chances:
        chance = np.array([chances.get(name, 0.5) for name in files.names])
        worth = chance if seeking else 1 - 2 * np.abs(chance - 0.5)
    elif likeness and seeking:
        worth = np.array([likeness.get(name, 0.0) for name in files.names])
    # Ties fall in an order that looks random, so as not to favour an hour, and is the same every time.
    worth = worth + np.array([zlib.crc32(name.encode(errors="replace")) for name in files.names]) / 2**32 * 1e-6
    worth[labelled] = np.inf  # they have had their turn
    worth -= DAY_COST * np.log2(1 + rank_within(worth, files.visit_numbers))
    turn_in_site = rank_within(worth, files.site_numbers)
    if chances or (likeness and seeking):
        worth -= SITE_COST * np.log2(1 + turn_in_site)
    else:  # with nothing to choose by, the sites take turns
        worth = 1e-3 * worth - turn_in_site
    return [files.names[file] for file in np.argsort(-worth, kind="stable") if not labelled[file]]
