"""The exact E-step: forward-backward over the number of positive instances in a bag.

A bag's likelihood over counts is given as a head, ℓ(0)...ℓ(m), and a ratio ρ ≤ 1 with
ℓ(k) = ℓ(m) ρ^(k−m) above m. One state then stands for "m or more", and the cost is O(nm).

Plain arithmetic is tried first. With ℓ scaled to at most 1, every α and β is at most 1, so what
underflows or is pruned is bounded, and the answer is accepted only if the evidence dwarfs that
bound. Otherwise the probabilities are tilted towards the label, and in the last resort logs are used.
"""

from __future__ import annotations

from math import exp, inf, log, log1p

import numpy as np
from numba import njit

from gmil_core.bags import Array

# α is kept for one block of instances and recomputed from the block's start, so memory is not n × m.
BLOCK = 256
# With more states than this, it pays to prune the improbable ones and to tilt.
FEW_STATES = 16
# What is lost lies below a floor, by underflow or by pruning. Evidence must exceed that floor by the margin.
UNDERFLOW = 1e-300
PRUNED = 1e-45
MARGIN = 1e22

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def log_add(a: float, b: float) -> float:
    high = max(a, b)
    low = min(a, b)
    return high if low == -inf else high + log1p(exp(low - high))


@compiled
def log_sigmoid(z: float) -> float:
    return min(z, 0.0) - log1p(exp(-abs(z)))


@compiled
def _fill_probabilities(logits: Array, tilt: float, on: Array, off: Array) -> None:
    """p and 1 − p, each to full relative precision."""
    for i in range(len(logits)):
        on[i] = exp(-abs(logits[i] + tilt))
    for i in range(len(logits)):  # apart, so that this loop is vectorised
        large = 1.0 / (1.0 + on[i])
        small = on[i] * large
        positive = logits[i] + tilt > 0
        on[i] = large if positive else small
        off[i] = small if positive else large


@compiled
def _dense_pass(
    on: Array, off: Array, log_head: Array, log_ratio: float, q: Array, state: Array, alpha: Array
) -> float:
    """Forward-backward over a few states, in scratch space ``alpha``. Returns log Z, or −inf if it is too small."""
    n = len(q)
    m = np.uint64(len(log_head) - 1)
    one = np.uint64(1)
    ratio = exp(log_ratio)
    top = log_head.max()
    width = m + one
    alpha[:width] = 0.0
    alpha[0] = 1.0
    row = np.uint64(0)
    for i in range(n):
        p = on[i]
        u = off[i]
        below = 0.0
        for k in range(row, row + m):
            here = alpha[k]
            alpha[k + width] = u * here + p * below
            below = here
        alpha[row + m + width] = (u + p * ratio) * alpha[row + m] + p * below
        row += width

    beta = alpha[row : row + width]  # α's last row has served, and makes room
    evidence = 0.0
    for k in range(width):
        likelihood = exp(log_head[k] - top)
        state[k] = beta[k] * likelihood
        beta[k] = likelihood
        evidence += state[k]
    if not evidence > MARGIN * UNDERFLOW:
        return -inf
    scale = 1.0 / evidence
    for i in range(n - 1, -1, -1):
        row -= width
        p = on[i]
        u = off[i]
        above = ratio * beta[m]
        if_on = 0.0
        for step in range(width):
            at = m - step
            if_on += alpha[row + at] * above
            here = beta[at]
            beta[at] = p * above + u * here
            above = here
        q[i] = min(p * if_on * scale, 1.0)
    state *= scale
    return log(evidence) + top


@compiled
def _plain_block(on: Array, off: Array, first: int, stop: int, m: int, ratio: float, alpha: Array, band: Array) -> None:
    """Advance α from row 0 through instances first...stop − 1. ``band[i]`` holds the live states."""
    low = band[first, 0]
    high = band[first, 1]
    for i in range(first, stop):
        row = i - first
        p = on[i]
        u = off[i]
        below = 0.0
        for k in range(np.uint64(low), np.uint64(high + 1)):
            here = alpha[row, k]
            alpha[row + 1, k] = u * here + p * below
            below = here
        if high < m:
            high += 1
            alpha[row + 1, high] = p * below
        else:
            alpha[row + 1, m] += p * ratio * below
        while low < high and alpha[row + 1, low] < PRUNED:
            low += 1
        while low < high and alpha[row + 1, high] < PRUNED:
            high -= 1
        band[i + 1, 0] = low
        band[i + 1, 1] = high


@compiled
def _plain_pass(on: Array, off: Array, log_head: Array, log_ratio: float, q: Array, state: Array) -> float:
    """Forward-backward over the live ones of many states. Returns log Z, or −inf if Z is too small to trust."""
    n = len(q)
    m = len(log_head) - 1
    ratio = exp(log_ratio)
    top = log_head.max()
    blocks = max(1, -(-n // BLOCK))
    alpha = np.empty((min(n, BLOCK) + 1, m + 1))
    starts = np.empty((blocks, m + 1))
    band = np.zeros((n + 1, 2), np.int64)
    alpha[0, 0] = 1.0
    for block in range(blocks):
        if block:
            alpha[0] = alpha[BLOCK]
        starts[block] = alpha[0]
        _plain_block(on, off, block * BLOCK, min(n, (block + 1) * BLOCK), m, ratio, alpha, band)

    beta = np.zeros(m + 2)
    state[:] = 0.0
    for k in range(band[n, 0], band[n, 1] + 1):
        beta[k] = exp(log_head[k] - top)
        state[k] = alpha[n - (blocks - 1) * BLOCK, k] * beta[k]
    evidence = state.sum()
    if not evidence > MARGIN * PRUNED:
        return -inf
    state /= evidence

    for block in range(blocks - 1, -1, -1):
        first = block * BLOCK
        stop = min(n, (block + 1) * BLOCK)
        if block < blocks - 1:
            alpha[0] = starts[block]
            _plain_block(on, off, first, stop, m, ratio, alpha, band)
        for i in range(stop - 1, first - 1, -1):
            p = on[i]
            u = off[i]
            beta[m + 1] = ratio * beta[m]
            if_on = 0.0
            if_off = 0.0
            for k in range(np.uint64(band[i, 0]), np.uint64(band[i, 1] + 1)):
                up = p * beta[k + np.uint64(1)]
                stay = u * beta[k]
                if_on += alpha[i - first, k] * up
                if_off += alpha[i - first, k] * stay
                beta[k] = up + stay
            q[i] = if_on / (if_on + if_off)
    return log(evidence) + top


@compiled
def _tilted_pass(logits: Array, log_head: Array, log_ratio: float, q: Array, state: Array) -> float:
    """Add θ to every logit and take θk from log ℓ(k): the posterior is the same, and Z is large."""
    n = len(logits)
    counts = np.arange(len(log_head))
    on = np.empty(n)
    off = np.empty(n)
    has_tail = len(log_head) <= n and log_head[-1] > -inf
    low = max(log_ratio, -40.0) if has_tail else -40.0
    high = 40.0
    for _ in range(16):  # bisect until the expected count is the one that the tilted ℓ favours
        tilt = (low + high) / 2
        _fill_probabilities(logits, tilt, on, off)
        if on.sum() > np.argmax(log_head - tilt * counts):
            high = tilt
        else:
            low = tilt
    scale = 0.0
    for z in logits:
        scale += log_add(log_sigmoid(-z), log_sigmoid(z) + tilt)
    return scale + _plain_pass(on, off, log_head - tilt * counts, log_ratio - tilt if has_tail else -inf, q, state)


@compiled
def _log_block(logits: Array, log_ratio: float, alpha: Array) -> None:
    m = alpha.shape[1] - 1
    for row in range(len(logits)):
        on = log_sigmoid(logits[row])
        off = log_sigmoid(-logits[row])
        below = -inf
        for k in range(m + 1):
            alpha[row + 1, k] = log_add(off + alpha[row, k], on + below)
            below = alpha[row, k]
        alpha[row + 1, m] = log_add(alpha[row + 1, m], on + log_ratio + below)


@compiled
def _log_pass(logits: Array, log_head: Array, log_ratio: float, q: Array, state: Array) -> float:
    """Forward-backward in logs, which nothing underflows. Returns −inf only for an impossible label."""
    n = len(logits)
    m = len(log_head) - 1
    blocks = max(1, -(-n // BLOCK))
    alpha = np.full((min(n, BLOCK) + 1, m + 1), -inf)
    starts = np.empty((blocks, m + 1))
    alpha[0, 0] = 0.0
    for block in range(blocks):
        if block:
            alpha[0] = alpha[BLOCK]
        starts[block] = alpha[0]
        _log_block(logits[block * BLOCK : (block + 1) * BLOCK], log_ratio, alpha)

    joint = alpha[n - (blocks - 1) * BLOCK] + log_head
    top = joint.max()
    if top == -inf:
        return -inf
    state[:] = np.exp(joint - top)
    log_evidence = top + log(state.sum())
    state /= state.sum()

    beta = np.append(log_head, -inf)
    for block in range(blocks - 1, -1, -1):
        first = block * BLOCK
        stop = min(n, (block + 1) * BLOCK)
        if block < blocks - 1:
            alpha[0] = starts[block]
            _log_block(logits[first:stop], log_ratio, alpha)
        for i in range(stop - 1, first - 1, -1):
            on = log_sigmoid(logits[i])
            off = log_sigmoid(-logits[i])
            beta[m + 1] = log_ratio + beta[m]
            if_on = 0.0
            if_off = 0.0
            for k in range(m + 1):
                up = on + beta[k + 1]
                stay = off + beta[k]
                if_on += exp(alpha[i - first, k] + up - log_evidence)
                if_off += exp(alpha[i - first, k] + stay - log_evidence)
                beta[k] = log_add(up, stay)
            q[i] = if_on / (if_on + if_off)
    return log_evidence


@compiled
def forward_backward(
    logits: Array, offsets: Array, log_heads: Array, head_offsets: Array, log_ratios: Array
) -> tuple[Array, Array, Array, Array]:
    """Infer every bag. A logit of ±inf fixes its instance.

    Returns p and q for each instance, the posterior of each state (laid out like ``log_heads``),
    and log Z for each bag. An impossible bag has log Z = −inf, q = p and no weight on any state.
    """
    longest = np.diff(offsets).max() if len(log_ratios) else 0
    prior = np.empty(len(logits))
    posterior = np.empty(len(logits))
    off = np.empty(longest)
    scratch = np.empty((longest + 1) * FEW_STATES)
    states = np.zeros(len(log_heads))
    log_evidence = np.full(len(log_ratios), -inf)
    for bag in range(len(log_ratios)):
        rows = slice(offsets[bag], offsets[bag + 1])
        counts = slice(head_offsets[bag], head_offsets[bag + 1])
        head = log_heads[counts]
        ratio = log_ratios[bag]
        q = posterior[rows]
        state = states[counts]
        _fill_probabilities(logits[rows], 0.0, prior[rows], off)
        result = -inf
        if head.max() > -inf:
            if len(head) <= FEW_STATES:
                result = _dense_pass(prior[rows], off, head, ratio, q, state, scratch)
            else:
                result = _plain_pass(prior[rows], off, head, ratio, q, state)
                if result == -inf:
                    result = _tilted_pass(logits[rows], head, ratio, q, state)
            if result == -inf:
                result = _log_pass(logits[rows], head, ratio, q, state)
        if result == -inf:
            q[:] = prior[rows]
            state[:] = 0.0
        log_evidence[bag] = result
    return prior, posterior, states, log_evidence
