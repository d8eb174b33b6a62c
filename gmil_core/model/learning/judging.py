"""Whether the marks hold in files that the model has not seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from gmil_core.bags import Array, Labels, positions_within, sum_within
from gmil_core.errors import count_of
from gmil_core.model.fit.folds import Folds
from gmil_core.model.fit.likelihood import range_middles
from gmil_core.model.learning.checks import Checks
from gmil_core.model.learning.marking import rows_of_kind
from gmil_core.model.learning.tuning import FEWEST_OF_A_KIND
from gmil_core.model.trained import Judgement

# In standard errors. Folds share their training files, so chance gets this far about once in a hundred.
BEYOND_CHANCE = 3.0
ALWAYS_ENOUGH = 0.97  # or six files of each kind could never pass
PROMISING_AUC = 0.75
TOO_LITTLE = "There is too little to tell:"


@dataclass(frozen=True)
class Ranking:
    """How often a yes outscores a no, and how far from one half chance would take that."""

    auc: float
    error: float
    where: str

    @property
    def certainty(self) -> float:
        return (self.auc - 0.5) / self.error

    @property
    def beats_chance(self) -> bool:
        return self.certainty > BEYOND_CHANCE or self.auc > ALWAYS_ENOUGH


def _where(folds: Folds) -> str:
    return "from sites that it had not seen" if folds.by_site else "that it had not seen"


def _stratified(scores: Array, yes: Array, strata: Array, where: str) -> Ranking | None:
    """Van Elteren's test, which compares only within a stratum. None with too few of either kind to compare."""
    mixed = [strata == each for each in np.intersect1d(strata[yes], strata[~yes])]
    yeses, noes = np.reshape([((own & yes).sum(), (own & ~yes).sum()) for own in mixed], (-1, 2)).T
    if min(yeses.sum(), noes.sum()) < FEWEST_OF_A_KIND:
        return None
    weights = yeses * noes / (yeses + noes + 1)
    wins = np.array([rankdata(scores[own])[yes[own]].sum() for own in mixed]) - yeses * (yeses + 1) / 2
    auc = np.average(wins / (yeses * noes), weights=weights)
    return Ranking(float(auc), float(1 / np.sqrt(12 * weights.sum())), where)


def _means(scores: Array, yes: Array, units: Array) -> tuple[Array, Array, Array]:
    """For each unit and answer: the mean score, the answer, and the first of those that were averaged."""
    _, firsts, numbers = np.unique(2 * np.unique(units, return_inverse=True)[1] + yes, True, True)
    return np.bincount(numbers, scores) / np.bincount(numbers), yes[firsts], firsts


def _too_few(what: str, yes: int, no: int) -> Judgement:
    have = f"a yes in {count_of(yes, 'file')} and a no in {no:,}"
    return Judgement("unknown", f"{TOO_LITTLE} the {what} give {have}, which is too few to test on.")


def too_few(labels: Labels) -> Judgement:
    """For labels that could not be held out."""
    yes = int(labels.positive.sum())
    no = int(labels.negative.sum())
    if min(yes, no) < FEWEST_OF_A_KIND:
        return _too_few("labels", yes, no)
    return Judgement("unknown", f"{TOO_LITTLE} the labelled files are copies of one another.")


def _ranking(scores: Array, yes: Array, bags: Array, folds: Folds, what: str) -> Ranking | Judgement:
    """Copies count once. Files are compared within their sites if they can be, and else sites are compared."""
    scores, yes, firsts = _means(scores, yes, folds.copies[bags])
    sites = folds.sites[bags[firsts]]
    if min(yes.sum(), (~yes).sum()) < FEWEST_OF_A_KIND:
        return _too_few(what, int(yes.sum()), int((~yes).sum()))
    where = _where(folds)
    ranking = _stratified(scores, yes, sites, where)
    if ranking is None and folds.by_site:
        scores, yes, _ = _means(scores, yes, sites)
        ranking = _stratified(scores, yes, np.zeros(len(yes)), where)
    return ranking or Judgement(
        "unknown",
        f"{TOO_LITTLE} the {what} follow the sites, so whatever tells the sites apart would pass for the target. "
        "It needs both yeses and noes from the same sites.",
    )


def _verdict(ranking: Ranking, marks: str, unit: str, *, mostly_right: bool, sure_of_no: bool) -> Judgement:
    evidence = (
        f"In files {ranking.where}, {marks} It ranked a yes-{unit} above a no-{unit} {ranking.auc:.0%} of the time "
        f"(AUC {ranking.auc:.2f}; chance gives 0.50)."
    )
    if ranking.beats_chance and mostly_right:
        return Judgement("yes", evidence)
    if ranking.beats_chance:
        return Judgement("no", f"Its scores can sort files for checking, but its marks cannot be relied on. {evidence}")
    return Judgement("no", evidence) if sure_of_no else Judgement("unknown", f"There is too little to tell. {evidence}")


def file_scores(logits: Array, labels: Labels, threshold: int) -> Array:
    """The logit at which each bag gets enough marks for a yes; very low if it is too small for one."""
    owners = np.repeat(np.arange(len(labels.sizes)), labels.sizes)
    deciding = np.lexsort((-logits, owners))[positions_within(labels.offsets) == threshold - 1]
    scores = np.full(len(labels.sizes), logits.min(initial=0) - 1)
    scores[owners[deciding]] = logits[deciding]
    return scores


def judge_presence(logits: Array, labels: Labels, folds: Folds, threshold: int) -> tuple[Judgement, float | None]:
    """With the AUC. ``logits`` are held out, and mark from 0."""
    bags = np.flatnonzero(labels.labelled)
    ranking = _ranking(file_scores(logits, labels, threshold)[bags], labels.positive[bags], bags, folds, "labels")
    if isinstance(ranking, Judgement):
        return ranking, None
    in_yes, in_no = (
        float(np.mean(logits[rows_of_kind(kind, labels)] >= 0)) for kind in (labels.positive, labels.negative)
    )
    marks = f"it marked {in_yes:.1%} of the yes-files' segments and {in_no:.1%} of the no-files'."
    # What is marked in a no-file is false, and as much is false in a yes-file. Above 1, a no may hold some.
    mostly_right = in_yes > in_no * (2 if threshold == 1 else 1)
    return _verdict(
        ranking, marks, "file", mostly_right=mostly_right, sure_of_no=ranking.auc < PROMISING_AUC
    ), ranking.auc


def judge_amounts(logits: Array, labels: Labels, folds: Folds) -> Judgement:
    """By how far the marked share of a bag lies from the middle of its label, beside one guess for all bags."""
    bags = np.flatnonzero(labels.ranged & (labels.sizes > 0))
    bags = bags[np.unique(folds.copies[bags], return_index=True)[1]]
    if len(bags) < 2 * FEWEST_OF_A_KIND:
        lacking = f"the labels give the amount in {count_of(len(bags), 'file')}"
        return Judgement("unknown", f"{TOO_LITTLE} {lacking}, and a test needs {2 * FEWEST_OF_A_KIND}.")
    stated = 100 * range_middles(labels)[bags] / labels.sizes[bags]
    marked = 100 * sum_within((logits >= 0) * labels.areas, labels.offsets)[bags]
    errors = np.abs(marked - stated)
    guessing = np.abs(stated.mean() - stated)
    # Where the amounts follow the sites, it is the sites that are few.
    sites = folds.sites[bags]
    by_site = np.unique(sites, return_inverse=True)[1]
    site_means = (np.bincount(by_site, stated) / np.bincount(by_site))[by_site]
    follows_sites = np.abs(stated - site_means).mean() < guessing.mean() / 4
    units = by_site if follows_sites else np.arange(len(bags))
    gains = np.bincount(units, guessing - errors) / np.bincount(units)
    evidence = (
        f"In files {_where(folds)}, the percent that it marked was {errors.mean():.1f} points from the label's middle "
        f"on average. Guessing the labels' mean is {guessing.mean():.1f} points off."
    )
    if follows_sites and not (folds.by_site and len(gains) >= 2 * FEWEST_OF_A_KIND):
        return Judgement("unknown", f"{TOO_LITTLE} the labels follow the sites. {evidence}")
    if gains.mean() > BEYOND_CHANCE * gains.std(ddof=1) / np.sqrt(len(gains)):
        return Judgement("yes", evidence)
    if errors.mean() < PROMISING_AUC * guessing.mean():
        return Judgement("unknown", f"There is too little to tell. {evidence}")
    return Judgement("no", evidence)


def judge_checks(logits: Array, checks: Checks, owners: Array, folds: Folds) -> Judgement:
    """``logits`` are of the checked rows, each from a fit that saw no check in its file."""
    yes = checks.labels.positive
    scores = file_scores(logits, checks.labels, 1)
    ranking = _ranking(scores, yes, owners, folds, "checks")
    # Within a file nothing but the target differs, so there each check can count by itself.
    original = folds.copies[owners] == owners
    within = _stratified(scores[original], yes[original], owners[original], _where(folds)) if folds.count > 1 else None
    if within and (isinstance(ranking, Judgement) or within.certainty > ranking.certainty):
        ranking = within
    if isinstance(ranking, Judgement):
        return ranking
    right = int((yes & (scores >= 0)).sum())
    marked = int((scores >= 0).sum())
    marks = (
        f"it marked {right:,} of the {yes.sum():,} places that were checked as yes, and {marked - right:,} of the "
        f"{(~yes).sum():,} checked as no."
    )
    # Checks that teach are the hardest places, so a middling AUC on them proves nothing against the model.
    sure_of_no = ranking.auc + ranking.error < 0.6
    return _verdict(ranking, marks, "check", mostly_right=2 * right >= marked > 0, sure_of_no=sure_of_no)


def together(of_labels: Judgement | None, of_checks: Judgement | None) -> Judgement:
    """Checks speak of the marks themselves, so where they can tell, they decide."""
    if of_checks and (of_checks.answer != "unknown" or not of_labels):
        return of_checks
    return of_labels or Judgement()
