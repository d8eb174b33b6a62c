"""The numbers that shape the default model. Each trained model keeps its own copy, and is saved with it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """A default may change freely. A new field also needs a line in ``storage.ADDED_SINCE_FORMAT_2``."""

    # Applying a model

    # The kernel is exp(−gamma ‖x − x′‖²) + linear part × x·x′, on rows of about unit length.
    kernel_gamma: float = 0.8
    kernel_linear_part: float = 0.1
    # From this many features on, its products are most of the work, and are taken in single precision. 0 is never.
    single_precision_width: int = 256
    # Outside a stated range, log ℓ falls by this for each instance, or for each such share of a large bound.
    range_fall_off: float = 3.0
    range_fall_off_share: float = 0.1
    # So that no bag is too sure for the calibration to weigh.
    largest_log_odds: float = 12.0
    # A bag's instances err together, not one by one, so each end of a count's interval also shifts all their logits.
    # Training replaces this with an estimate, given enough bags.
    interval_shared_error: float = 2.5
    interval_levels: tuple[float, float] = (0.025, 0.975)
    # A label is doubted when it is more likely wrong than right.
    doubted_above: float = 0.5

    # In a picture, instances this many widths apart are neighbours, linked by exp(−gamma ‖x − x′‖²).
    neighbour_reach: float = 1.5
    neighbour_gamma: float = 2.0

    # The feature map

    scaling_rows: int = 20_000
    # This many features or more are taken for an embedding, whose direction matters more than its length.
    # Fewer are taken for separate measurements, often skewed, and are replaced by their ranks.
    embedding_width: int = 256
    rank_quantiles: int = 65
    landmarks: int = 800
    # The kernel's weaker directions would only magnify rounding.
    smallest_eigenvalue: float = 1e-4

    # Fitting

    # What an impossible label costs, so that one short bag vetoes no threshold.
    impossible_log_evidence: float = -10.0
    # The search for a threshold ends after this many candidates in a row that are worse than the best.
    threshold_patience: int = 3
    # At the start a typical bag expects this much less than the threshold, which leaves its label open.
    start_count_shortfall: float = 0.3
    largest_start_rate: float = 0.5
    # With counts, the start is a short, cautious regression on the ranges' middles.
    range_start_rows: int = 20_000
    range_start_steps: int = 4
    range_start_added_penalty: float = 1e-3
    range_start_penalty_factor: float = 10.0
    # "10+" is seldom the whole bag, so a range is taken to end by this many times its start, or this far above it.
    wide_range_factor: int = 2
    wide_range_span: int = 3

    # Tuning

    tuning_folds: int = 3
    fewest_of_a_kind_per_fold: int = 2
    # The first is kept unless another is clearly better: by so many standard errors, each of at least such a size.
    penalties: tuple[float, ...] = (0.05, 0.2, 0.0125)
    clear_gain_standard_errors: float = 2.0
    smallest_standard_error: float = 1.0
    # A high threshold can predict bag labels well by calling most of every bag positive and averaging. So no choice
    # may put more positives in no-bags, for each one in a yes-bag, than this, or than so many times its rival's.
    most_hidden_positives: float = 0.5
    most_hidden_beside_rival: float = 1.2
    # Unless it leaves no more than this share of its rival's held-out loss, as only a true count rule does.
    decisive_loss_share: float = 0.25
    # Tuning needs only rough fits, on the kernel's main directions and a sample of the instances.
    tuning_directions: int = 300
    tuning_instances: int = 20_000
    tuning_max_iter: int = 60
    tuning_tol: float = 1e-4
    # One surprising label, which may be wrong, costs a candidate no more than this. A range says more than a yes.
    worst_held_out_evidence: float = -5.0
    worst_held_out_range_evidence: float = -50.0
    # Tuning is done again without the labels that look wrong.
    tuning_rounds: int = 2

    # Wrong labels

    # Even careful labels are wrong now and then: this share of the rarer kind is assumed to be.
    usual_slip: float = 0.02
    slips: tuple[float, ...] = (0.0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.13, 0.16, 0.2)
    # The rarer kind cannot be all slips.
    largest_slip_share_of_rarer: float = 0.8
    # A slip rate is adopted only if it makes the labels this much likelier, in log-likelihood.
    evidence_for_slip: float = 2.5
    # A strict fit memorises wrong labels and so hides them; one with this slip gives a second opinion.
    second_opinion_slip: float = 0.1
    # Long enough to find the target, too short to memorise wrong labels.
    iterations_before_slip: int = 3
    # These keep the line from log-odds to labels rising, and finite when the labels separate cleanly.
    calibration_penalty: float = 0.05
    calibration_slopes: tuple[float, float] = (0.01, 10.0)
    calibration_intercepts: tuple[float, float] = (-30.0, 30.0)

    # Neighbours

    # In time, support reaches this far for each instance that the target lasts beyond a brief run.
    reach_per_duration: float = 0.25
    longest_reach: float = 8.0
    duration_rounds: int = 3
    brief_run: float = 2.5
    found_smoothing: float = 0.15
    picture_smoothing: float = 0.3
    # Tried for how far from a known positive the target stays commoner.
    nearness_reaches: tuple[float, ...] = (2.0, 5.0, 12.0, 30.0)

    # Clues, each weighed beside the fitted logits' 1

    clue_penalty: float = 0.05
    # A target is rare below this share of the holding bags. Recurrence helps only then.
    sparse_share: float = 0.15
    recurrence_weight: float = 2.5
    recurrence_instances: int = 4_000
    recurrence_references: int = 12_000
    # Another model's score is added to the classifier's. For a rare target it counts more, and first teaches it.
    prior_weight: float = 0.25
    rare_prior_weight: float = 1.0
    prior_teaching: float = 1.5
    found_weight: float = 2.0
    found_rivals: float = 2.0
    fewest_found: int = 5
    subject_weight: float = 5.0
    subject_middle: float = 0.4
    subject_edge: float = 0.78
    subject_penalty: float = 1e-3
    subject_most_alike: float = 0.45
    subject_auc_margin: float = 0.1
    # Each part of an embedded picture knows of the whole, so both AUCs are near 1 and differ by little.
    embedding_auc_margin: float = 0.015

    # How much to mark, in logits

    largest_boost: float = 12.0
    # Where the count rule alone marks enough, no boost is low enough.
    lowest_boost: float = -4.0
    largest_range_boost: float = 2.5
    # A gap in the logits that is this many standard deviations wide settles what is the target.
    clear_gap: float = 0.3
    # Otherwise some of the target lies below the gap in the logits.
    gap_allowance: float = 1.15
    # Positive instances are taken to score above this share of the negative ones.
    negatives_outscored: float = 0.7
    # A rare target is counted only where holding bags have this many times the negative ones' share of instances.
    sparse_ratio: float = 4.0
    # Stricter, as the larger of two estimates is then taken.
    sparse_ratio_with_prior: float = 6.0
    pointed_ratio: float = 2.0
    largest_positive_share: float = 0.95
    # How far the boost is expected to be off before verdicts are seen.
    boost_uncertainty: float = 1.0
    # Keeps one confidently missed call from deciding the boost.
    verdict_slip: float = 0.03

    # New bags

    fewest_for_intervals: int = 20
    # Above the stated rate, as inferred counts lie nearer to the logits than true ones do.
    interval_training_rate: float = 0.99
    usual_size_quantile: float = 0.9


DEFAULT_CONSTANTS = Constants()
