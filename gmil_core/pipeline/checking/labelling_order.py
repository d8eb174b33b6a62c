"""Which file to label next, and whether there are enough labels to train."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gmil_core.errors import count_of
from gmil_core.labels.labelling import Labelling
from gmil_core.limits import ENOUGH_FILES
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.ranks import rank_within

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
    def enough(self) -> bool:
        return min(self.yes, self.no + self.partly_no) >= ENOUGH_FILES

    @property
    def advice(self) -> str:
        """A sentence or two for the user."""
        if not self.yes:
            return "One yes is enough to start: a file with it, or one example of it."
        if self.enough:
            return "That is enough to train. More labels will still help."
        lacking = {"with": ENOUGH_FILES - self.yes, "without": ENOUGH_FILES - self.no - self.partly_no}
        wanted = " and ".join(f"{count_of(more, 'more file')} {kind} it" for kind, more in lacking.items() if more > 0)
        return f"You can train now, and then teach it by checking. To go by labels alone, aim for {wanted}."


def tally(names: Collection[str], said: Labelling, checked: Iterable[tuple[str, bool]] = ()) -> Tally:
    """Of these files. ``checked`` has the file and the answer of each check on a segment."""
    places = [*((name, label.present) for (name, _), label in said.within.items()), *checked]
    counted = set(names)
    places = [(name, present) for name, present in places if name in counted]
    labels = {name: label for name, label in said.labels.items() if name in counted}
    yes = {name for name, label in labels.items() if label.present} | {name for name, present in places if present}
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
        yes_places=sum(present for _, present in places),
        no_places=sum(not present for _, present in places),
        partly_no=len((bounded | {name for name, present in places if not present}) - no),
    )


def chances_by_file(annotation: Annotation) -> dict[str, float]:
    """A model's probability that each file holds the target."""
    overview = annotation.overview()
    return dict(zip(overview.file, overview.p_present, strict=True))


def offering_order(files: SiteDays, said: Labelling, chances: Mapping[str, float] | None = None) -> list[str]:
    """The unlabelled files, first to last. Sites and days with few labels come first, other things being equal.

    With a model, give ``chances_by_file``: the files that it is least sure of lead, or the likeliest while yeses are
    scarce. A file with a yes on a stretch or point counts as labelled.
    """
    done = said.labels.keys() | {name for (name, _), label in said.within.items() if label.present}
    labelled = np.array([name in done for name in files.names], bool)
    counted = tally(files.names, said)
    seeking = counted.yes < ENOUGH_FILES and counted.yes <= counted.no
    worth = np.zeros(len(labelled))
    if chances:
        chance = np.array([chances.get(name, 0.5) for name in files.names])
        worth = chance if seeking else 1 - 2 * np.abs(chance - 0.5)
    # Ties fall in an order that looks random, so as not to favour an hour, and is the same every time.
    worth = worth + np.array([zlib.crc32(name.encode(errors="replace")) for name in files.names]) / 2**32 * 1e-6
    worth[labelled] = np.inf  # so that they count as their site's and day's first choices
    worth -= DAY_COST * np.log2(1 + rank_within(worth, files.site_day_numbers))
    turn_in_site = rank_within(worth, files.site_numbers)
    if chances:
        worth -= SITE_COST * np.log2(1 + turn_in_site)
    else:  # with nothing to choose by, the sites take turns
        worth = 1e-3 * worth - turn_in_site
    return [files.names[file] for file in np.argsort(-worth, kind="stable") if not labelled[file]]
