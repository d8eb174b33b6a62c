"""What is most needed for a species now, in plain words, and when more checking is no longer worth it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from gmil_core.bags import UNKNOWN
from gmil_core.errors import count_of
from gmil_core.exports.accuracy import in_words, threshold_in_words
from gmil_core.labels.verdicts import NO, YES
from gmil_core.media.photo.medium import PHOTO
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.pipeline.measuring.point_drawing import points_for
from gmil_core.pipeline.measuring.validation import SAMPLE_SIZE
from gmil_core.project.checking.verdicts import standing
from gmil_core.project.species import SPECIES_REMEMBERED, Species
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.choices import MEASURE, TEACH
from gmil_core.summaries.records import Records
from gmil_core.summaries.results import Results
from gmil_core.summaries.settling import open_files

SECONDS_TO_A_CHECK = 3
SITES = "sites"
VISITS = "visits"
TRAIN = "train"
ENOUGH_TEACHING = 200
LATELY = 36  # checks, of which more than one must be a yes for teaching to go on
GOOD_ENOUGH = 0.9  # precision and recall
ENOUGH_MEASURING = 0.9  # of a sample, as a few may be skipped


@dataclass(frozen=True)
class Need:
    """``kind`` names a queue on Review, or is TRAIN."""

    kind: str
    step: str
    checks: int = 0

    @property
    def in_words(self) -> str:
        return f"{self.step}, {minutes_for(self.checks)}" if self.checks else self.step


def minutes_for(checks: int) -> str:
    return f"about {count_of(math.ceil(checks * SECONDS_TO_A_CHECK / 60), 'minute')}"


def teaching_left(species: Species) -> int:
    """None once the questions have stopped finding the species, or after ten minutes, when gains are small."""
    answers = [each.answer for each in standing(species) if each.answer in (YES, NO)]
    has_dried_up = len(answers) > LATELY and answers[:LATELY].count(YES) <= 1
    return 0 if has_dried_up else max(0, ENOUGH_TEACHING - len(answers))


def _settling(records: Records, *, by_day: bool) -> Iterator[Need]:
    groups = open_files(records, by_day=by_day)
    files = records.used_files.loc[groups.index]
    if not (checks := int(files.to_check.sum())):
        return
    sites = sorted(set(files.site))
    which = count_of(len(sites), "site") if len(sites) > 2 else " and ".join(sites).replace(NO_SITE, "The survey")
    which = count_of(groups.nunique(), "day") if by_day else which
    clips = count_of(checks, "clip" if records.medium.in_sequence else "place")
    yield Need(VISITS if by_day else SITES, f"{which} unsettled: up to {clips}", checks)


def _of_model(species: Species, results: Results) -> Iterator[Need]:
    measured = results.measurement.survey
    is_good = measured and min(measured.precision.estimate, measured.recall.estimate) >= GOOD_ENOUGH
    if not is_good and (left := teaching_left(species)):
        yield Need(TEACH, f"Teach the model: up to {count_of(left, 'check')}", left)
    wanted = points_for(results.sites_and_times, SAMPLE_SIZE) if results.medium is PHOTO else SAMPLE_SIZE
    if (done := len(results.measurement.checks)) < ENOUGH_MEASURING * wanted:
        yield Need(MEASURE, f"Measure the marks: {count_of(wanted - done, 'check')}", wanted - done)


def _of_checks(records: CheckedRecords) -> Iterator[Need]:
    is_found = bool(records.all_files.confirmed.any())
    if is_found and not records.searched and len(records.all_files) < len(records.files.contents):
        yield Need(TRAIN, "Train a model, to search the other files")
    left = records.validation.checks_wanted
    # Fewer candidates than a sample are better checked where they matter.
    if is_found and left > 0 and (records.answers == UNKNOWN).sum() > SAMPLE_SIZE:
        yield Need(MEASURE, f"Measure BirdNET's threshold: {count_of(left, 'check')}", left)


@lru_cache(maxsize=SPECIES_REMEMBERED)
def needs_of(species: Species, records: Results | CheckedRecords) -> list[Need]:
    """The most needed first. With none, more checking is not worth its time."""
    sites, days = ([*_settling(records, by_day=by_day)] for by_day in (False, True))
    if isinstance(records, Results):
        return [*_of_model(species, records), *sites, *days]
    return [*sites, *_of_checks(records), *days]


def state_in_words(records: Results | CheckedRecords) -> str:
    files = records.used_files
    found = files.site[records.detected].nunique()
    state = f"Found in {count_of(int(records.detected.sum()), 'file')}" if found else "Not found so far"
    state += f", at {found} of {files.site.nunique()} sites." if found and files.site.nunique() > 1 else "."
    if isinstance(records, CheckedRecords):
        return f"{state} {threshold_in_words(records.validation)}".strip()
    if (measured := records.measurement.survey) and measured.marked:
        return f"{state} {in_words(measured.precision)} of its marks are right."
    return f"{state} Its marks have not been measured."
