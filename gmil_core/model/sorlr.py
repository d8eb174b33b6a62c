"""The published linear model as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from gmil_core.bags import UNKNOWN, Array, Bags, Labels
from gmil_core.errors import InputError, name_some
from gmil_core.model.counts import Inference, infer
from gmil_core.model.em import Problem
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fitting import check_trainable, fit_case, is_large
from gmil_core.model.likelihood import Tolerance, count_likelihood
from gmil_core.model.settings import TrainSettings


class SORLR(ClassifierMixin, BaseEstimator):
    """A logistic instance classifier and a labeler φ(n), learned together from bag labels.

    Bags are a list of (n_b, d) arrays. Labels are 1 or 0; NaN or None marks an unlabelled bag.

    Parameters
    ----------
    case : 1, 2 or 3
        φ is a table, a logistic curve or a step.
    threshold : int or None
        Case 3's step, and where Cases 1 and 2 start their rise. Learned if None.
    table_size : int or None
        Case 1's m: larger counts share its value. If None, twice the threshold and at least 10.
    l2 : float
        The likelihood is penalised by l2 / 2 times the squared weights of the standardised features.
    solver : "fast" or "em"
        EM with quasi-Newton acceleration, or step for step as published.
    max_iter, tol
        Stop after so many iterations, or when one gains less than ``tol`` of the objective's size.

    Attributes
    ----------
    coef_ : shape (d,), and intercept_ : float
        In the features' own units.
    threshold_ : int
        The smallest count at which yes is at least as likely as no.
    history_ : list of float
        The penalised log-likelihood at the start and after each iteration.
    converged_ : bool, and stop_reason_ : str
    """

    def __init__(
        self,
        case: int = 3,
        threshold: int | None = None,
        *,
        table_size: int | None = None,
        l2: float = 1.0,
        solver: str = "fast",
        max_iter: int = 500,
        tol: float = 1e-8,
    ) -> None:
        self.case = case
        self.threshold = threshold
        self.table_size = table_size
        self.l2 = l2
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, bags: Sequence[ArrayLike], y: ArrayLike) -> SORLR:
        settings = TrainSettings(**self.get_params())
        data = Bags.from_arrays(bags)
        labels = _as_labels(data, y)
        check_trainable(labels, self.threshold)
        known = np.flatnonzero(labels.labelled)
        features = data.take(known).features
        scaling = Scaling.learn(features)
        problem = Problem(
            FeatureMap(scaling).design(features, single=is_large(features, settings)), labels.take(known), self.l2
        )
        fit = fit_case(problem, settings)

        self.classes_ = np.array([0, 1])
        self.n_features_in_ = features.shape[1]
        self.coef_, self.intercept_ = scaling.in_original_units(fit.weights)
        self._labeler = fit.labeler
        self.threshold_ = fit.labeler.half_point(int(data.sizes.max()))
        self.history_ = list(fit.history)
        self.converged_ = fit.converged
        self.stop_reason_ = fit.stop_reason
        if not fit.converged:
            warnings.warn(f"{fit.stop_reason} Raise max_iter.", ConvergenceWarning, stacklevel=2)
        too_small = np.flatnonzero((labels.presence == 1) & (self.phi(data.sizes) == 0))
        if len(too_small):
            warnings.warn(
                f"Bags {name_some(too_small)} are labelled 1 but hold fewer than {self.threshold_} instances, "
                "so their labels were ignored.",
                stacklevel=2,
            )
        return self

    def phi(self, n: ArrayLike) -> Array:
        """P(yes | n positive instances), in the shape of ``n``."""
        check_is_fitted(self)
        if (np.asarray(n) < 0).any():
            raise InputError("φ is defined for counts from 0 up.")
        return self._labeler.phi(n)

    def predict_instance_proba(self, bags: Sequence[ArrayLike]) -> list[Array]:
        """p: each instance's probability from its features alone."""
        data = Bags.from_arrays(bags)
        return data.split(expit(self._logits(data)))

    def instance_posterior(self, bags: Sequence[ArrayLike], y: ArrayLike) -> list[Array]:
        """q: each instance's probability given also its bag's label."""
        data = Bags.from_arrays(bags)
        return data.split(self._infer(data, y).posterior)

    def predict_proba(self, bags: Sequence[ArrayLike]) -> Array:
        """P(no) and P(yes) for each bag, shape (B, 2)."""
        data = Bags.from_arrays(bags)
        evidence = [self._infer(data, np.full(len(data), answer)).log_evidence for answer in (0, 1)]
        return np.exp(np.minimum(np.column_stack(evidence), 0.0))

    def predict(self, bags: Sequence[ArrayLike]) -> Array:
        return (self.predict_proba(bags)[:, 1] >= 0.5).astype(int)

    def _logits(self, data: Bags) -> Array:
        check_is_fitted(self)
        if not len(data.features):
            return np.zeros(0)
        if data.features.shape[1] != self.n_features_in_:
            raise InputError(
                f"These bags have {data.features.shape[1]} features, but the model was fitted on "
                f"{self.n_features_in_}. Give the same features, or fit again."
            )
        return data.features @ self.coef_ + self.intercept_

    def _infer(self, data: Bags, y: ArrayLike) -> Inference:
        logits = self._logits(data)
        labels = _as_labels(data, y)
        return infer(logits, data.offsets, count_likelihood(labels, self._labeler, Tolerance()), labels.verdicts)


def _as_labels(bags: Bags, y: ArrayLike) -> Labels:
    mend = "Give 1 or 0 for each bag, or NaN where it is unknown."
    try:
        values = np.asarray(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The labels are not numbers. {mend}") from error
    if values.shape != (len(bags),):
        raise InputError(f"There are {len(bags)} bags, but the labels have shape {values.shape}. {mend}")
    odd = values[~(np.isin(values, (0, 1)) | np.isnan(values))]
    if len(odd):
        raise InputError(f"The labels include {odd[0]:g}. {mend}")
    return Labels.from_presence(bags.offsets, np.where(np.isnan(values), UNKNOWN, values))
