"""Posteriors of instances and counts, given a likelihood over each bag's count."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, logit

from gmil_core.bags import UNKNOWN, Array, Parts, offsets_of
from gmil_core.errors import InputError
from gmil_core.model.inference.blocks import part_likelihoods
from gmil_core.model.inference.forward_backward import forward_backward


@dataclass(frozen=True)
class CountLikelihood:
    """log ℓ(0)...log ℓ(m) of every bag, flat; above m, each further count adds the bag's ``log_ratio``."""

    log_heads: Array
    offsets: Array
    log_ratios: Array
    # Where bags have blocks: their parts, and ℓ of each.
    within: tuple[Parts, CountLikelihood] | None = None

    def head(self, bag: int) -> Array:
        return self.log_heads[self.offsets[bag] : self.offsets[bag + 1]]


@dataclass(frozen=True)
class Inference:
    """The E-step over all bags."""

    prior: Array
    posterior: Array
    states: Array  # P(N = k | label), laid out like the likelihood; a bag's last state is "m or more"
    log_evidence: Array  # of each bag's label given its verdicts; −inf where the label is impossible
    log_verdicts: float  # of the verdicts themselves


@dataclass(frozen=True)
class BagPosterior:
    """q_i for each instance, P(N = k | label) for k = 0...n, and log Z."""

    instance: Array
    count: Array
    log_evidence: float


def fix_verdicts(logits: Array, verdicts: Array) -> Array:
    return np.where(verdicts == UNKNOWN, logits, np.where(verdicts == 1, np.inf, -np.inf))


def _infer_blocks(logits: Array, likelihood: CountLikelihood, posterior: Array, states: Array, evidence: Array) -> None:
    """Correct the last three for the bags that have blocks."""
    if likelihood.within is None:
        return
    parts, own = likelihood.within
    logits = logits[parts.rows]
    offsets = parts.labels.offsets
    heads = []
    lengths = []
    for bag, first, stop in zip(parts.bags, parts.first_parts[:-1], parts.first_parts[1:], strict=True):
        said = (own.log_heads, own.offsets[first : stop + 1], own.log_ratios[first:stop])
        head, length, joint = part_likelihoods(
            logits, offsets[first : stop + 1], *said, likelihood.head(bag), likelihood.log_ratios[bag]
        )
        heads.append(head)
        lengths.append(length)
        evidence[bag] = np.logaddexp.reduce(joint)
        possible = evidence[bag] > -np.inf
        states[likelihood.offsets[bag] : likelihood.offsets[bag + 1]] = np.exp(joint - evidence[bag]) if possible else 0
    ratios = own.log_ratios + np.repeat(likelihood.log_ratios[parts.bags], np.diff(parts.first_parts))
    head_offsets = offsets_of(np.concatenate(lengths))
    posterior[parts.rows] = forward_backward(logits, offsets, np.concatenate(heads), head_offsets, ratios)[1]


def infer(logits: Array, offsets: Array, likelihood: CountLikelihood, verdicts: Array) -> Inference:
    checked = np.flatnonzero(verdicts != UNKNOWN)
    fixed = fix_verdicts(logits, verdicts) if len(checked) else np.ascontiguousarray(logits, dtype=float)
    prior, posterior, states, log_evidence = forward_backward(
        fixed.astype(float, copy=False), offsets, likelihood.log_heads, likelihood.offsets, likelihood.log_ratios
    )
    _infer_blocks(fixed, likelihood, posterior, states, log_evidence)
    prior[checked] = expit(logits[checked])
    posterior[checked] = verdicts[checked]
    log_verdicts = log_expit(np.where(verdicts[checked] == 1, logits[checked], -logits[checked])).sum()
    return Inference(prior, posterior, states, log_evidence, float(log_verdicts))


def infer_bag(logits: Array, log_likelihood: Array) -> BagPosterior:
    """One bag with all of its n + 1 counts spelled out. An impossible label is ignored."""
    n = len(logits)
    _, posterior, count, log_evidence = forward_backward(
        np.array(logits, dtype=float), np.array([0, n]), np.array(log_likelihood), np.array([0, n + 1]), np.zeros(1)
    )
    if log_evidence[0] == -np.inf:
        count = infer_bag(logits, np.zeros(n + 1)).count
    return BagPosterior(posterior, count, float(log_evidence[0]))


def bag_posterior(p: ArrayLike, likelihood: ArrayLike) -> BagPosterior:
    """Exact posterior of one bag.

    Parameters
    ----------
    p : shape (n,)
        Probability that each instance is positive, before the bag's label is seen.
    likelihood : shape (n + 1,)
        Probability of the bag's label if 0, 1, ... n instances are positive.

    Returns
    -------
    An object with ``instance`` (n,), ``count`` (n + 1,) and ``log_evidence``. If the label is
    impossible, ``log_evidence`` is −inf and the other two are as they were before the label.
    """
    p = np.asarray(p, dtype=float)
    likelihood = np.asarray(likelihood, dtype=float)
    if p.ndim != 1 or not ((p >= 0) & (p <= 1)).all():
        raise InputError("p must be a flat list of probabilities from 0 to 1.")
    if likelihood.shape != (len(p) + 1,):
        raise InputError(
            f"The likelihood has shape {likelihood.shape}. Give {len(p) + 1} values, for counts 0 to {len(p)}."
        )
    if not (np.isfinite(likelihood) & (likelihood >= 0)).all():
        raise InputError("The likelihood must be finite and not negative.")
    with np.errstate(divide="ignore"):
        return infer_bag(logit(p), np.log(likelihood))
