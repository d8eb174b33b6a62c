"""Exact inference in bags whose blocks have likelihoods of their own.

The bag's label acts on the sum of its parts' counts. Summing out the other parts leaves each part a likelihood
over its own count, with which it is an ordinary bag. Likelihoods are heads and ratios, as in ``forward_backward``.
"""

from __future__ import annotations

from math import inf

import numpy as np

from gmil_core.bags import Array
from gmil_core.model.inference.forward_backward import compiled, log_add, log_sigmoid


@compiled
def _at(log_head: Array, log_ratio: float, count: int) -> float:
    last = len(log_head) - 1
    return log_head[count] if count <= last else log_head[last] + (count - last) * log_ratio


@compiled
def _count_weights(logits: Array, log_head: Array, log_ratio: float, last: int, bag_ratio: float) -> Array:
    """log P(a part's count, and what was said of it). The ``last`` state takes the rest, weighed by the bag's ratio."""
    top = min(len(logits), max(last, len(log_head) - 1))
    alpha = np.full(top + 1, -inf)
    alpha[0] = 0.0
    for seen, z in enumerate(logits):
        on = log_sigmoid(z)
        off = log_sigmoid(-z)
        beyond = alpha[top] + on + log_ratio + bag_ratio
        for k in range(min(top, seen + 1), 0, -1):
            alpha[k] = log_add(alpha[k] + off, alpha[k - 1] + on)
        alpha[0] += off
        alpha[top] = log_add(alpha[top], beyond)
    weights = np.full(min(top, last) + 1, -inf)
    for k in range(top + 1):
        excess = (k - last) * bag_ratio if k > last else 0.0
        weights[min(k, last)] = log_add(weights[min(k, last)], alpha[k] + _at(log_head, log_ratio, k) + excess)
    return weights


@compiled
def _added(total: Array, part: Array, bag_ratio: float) -> Array:
    last = len(total) - 1
    result = np.full(last + 1, -inf)
    for a in range(len(total)):
        for k in range(len(part) if total[a] > -inf else 0):
            excess = (a + k - last) * bag_ratio if a + k > last else 0.0
            result[min(a + k, last)] = log_add(result[min(a + k, last)], total[a] + part[k] + excess)
    return result


@compiled
def _summed_out(weights: Array, log_head: Array, bag_ratio: float, length: int) -> Array:
    """For each count k below ``length``: log Σ_a exp(weights[a]) ℓ(a + k)."""
    result = np.full(length, -inf)
    for a in range(len(weights)):
        for k in range(length if weights[a] > -inf else 0):
            result[k] = log_add(result[k], weights[a] + _at(log_head, bag_ratio, a + k))
    return result


@compiled
def part_likelihoods(
    logits: Array,
    offsets: Array,
    log_heads: Array,
    head_offsets: Array,
    log_ratios: Array,
    bag_head: Array,
    bag_ratio: float,
) -> tuple[Array, Array, Array]:
    """For the parts of one bag. Returns their new heads, flat, the heads' lengths, and log P(bag's state, all said)."""
    parts = len(offsets) - 1
    last = len(bag_head) - 1
    own = [log_heads[head_offsets[part] : head_offsets[part + 1]] for part in range(parts)]
    weights = [
        _count_weights(logits[offsets[part] : offsets[part + 1]], own[part], log_ratios[part], last, bag_ratio)
        for part in range(parts)
    ]
    before = np.full((parts + 1, last + 1), -inf)
    before[0, 0] = 0.0
    for part in range(parts):
        before[part + 1] = _added(before[part], weights[part], bag_ratio)

    lengths = np.array([max(len(own[part]), len(weights[part])) for part in range(parts)])
    heads = np.empty(lengths.sum())
    end = len(heads)
    after = bag_head.copy()
    for part in range(parts - 1, -1, -1):
        message = _summed_out(before[part], after, bag_ratio, lengths[part])
        end -= lengths[part]
        for k in range(lengths[part]):
            heads[end + k] = message[k] + _at(own[part], log_ratios[part], k)
        after = _summed_out(weights[part], after, bag_ratio, last + 1)
    return heads, lengths, before[parts] + bag_head
