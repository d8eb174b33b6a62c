"""The numbers that were chosen by trial, and that shape the default model's marks.

Limits on work and guards against rounding are not among them. Those stand beside the code that they limit.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """A default may change freely, as a model file keeps the ``APPLIED`` ones that it was trained with."""

    # The kernel is exp(−gamma ‖x − x′‖²) + linear part × x·x′, on rows of about unit length.
    kernel_gamma: float = 0.8
    kernel_linear_part: float = 0.1
    landmarks: int = 800
    # In a picture, a link between neighbours has the strength exp(−gamma ‖x − x′‖²).
    neighbour_gamma: float = 2.0
    # Even careful people are wrong this often, in a label or a check.
    usual_label_noise: float = 0.02

    # Learning from file labels

    penalty: float = 0.05
    # Outside a stated range, log ℓ falls by this for each instance, or for each such share of a large bound.
    range_fall_off: float = 3.0
    range_fall_off_share: float = 0.1
    # A high threshold can predict bag labels well by calling most of every bag positive and averaging. So a choice
    # may put no more positives than this in no-bags for each one in a yes-bag, unless it leaves only such a share
    # of its rival's held-out loss, as a true count rule does.
    most_hidden_positives: float = 0.5
    decisive_loss_share: float = 0.25
    # In time, smoothing reaches this far for each instance that the target lasts beyond a brief run.
    reach_per_duration: float = 0.25
    brief_run: float = 2.5

    # A target is rare below this share of the yes-bags. It is then counted only where they have so many times the
    # no-bags' share of instances.
    rare_share: float = 0.15
    rare_ratio: float = 4.0
    # A gap in the logits that is this many standard deviations wide settles what is the target.
    clear_gap: float = 0.3
    cliff: float = 2.0  # and so does a drop of this many logits among the best segments of most yes-pictures
    gap_allowance: float = 1.15
    negatives_outscored: float = 0.7
    largest_range_boost: float = 2.5

    # Clues, each weighed beside the fitted logits' 1
    recurrence_weight: float = 2.5
    subject_weight: float = 5.0
    subject_middle: float = 0.4
    subject_edge: float = 0.78
    subject_most_alike: float = 0.45
    prior_weight: float = 0.25
    rare_prior_weight: float = 1.0

    # Learning from checks

    # A direction in which ordinary segments vary by more than this counts for less.
    whitening: float = 2e-3
    # A segment is also known by the mean of those within about so many steps, which counts so many times as much.
    context_reach: float = 2.5
    context_weight: float = 2.2
    check_penalty: float = 1.5
    # The surprise of a check is its answer less this part of the chance that the labels gave it.
    labels_part: float = 0.5
    # Until checks say otherwise: what being just like a yes adds to a logit, and with no labels, how like is enough.
    likeness_slope: float = 12.0
    likeness_to_mark: float = 0.4
    # And what lying right beside a yes adds, which fades over the reach of the context.
    near_boost: float = 2.2
    # Yeses beyond this many for each no are taken for calls that somebody picked out.
    yeses_per_no: float = 2.0
    # A model finds less in files that it has no yes from, so it marks them from lower odds.
    new_file_rise: float = 1.4


APPLIED = (
    "kernel_gamma",
    "kernel_linear_part",
    "neighbour_gamma",
    "range_fall_off",
    "range_fall_off_share",
    "context_reach",
)
DEFAULT_CONSTANTS = Constants()
