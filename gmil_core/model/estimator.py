"""What the scikit-learn estimators share: lists of arrays in, a trained model behind them."""

from __future__ import annotations

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from gmil_core.bags import UNKNOWN, Array, Bags, Labels
from gmil_core.errors import InputError, name_some
from gmil_core.model.trained import TrainedModel


class BagClassifier(ClassifierMixin, BaseEstimator):
    """A subclass takes fields of ``TrainSettings`` as its arguments."""

    @abstractmethod
    def _train(self, bags: Bags, labels: Labels) -> None:
        """It ends with ``_keep``."""

    def fit(self, bags: Sequence[ArrayLike], y: ArrayLike) -> Self:
        """Learn from a list of (n_b, d) arrays and a 1 or 0 for each; NaN or None marks an unlabelled bag."""
        data = Bags.from_arrays(bags)
        labels = _as_labels(data, y)
        self._train(data, labels)
        if not self.converged_:
            warnings.warn(f"{self.stop_reason_} Raise max_iter.", ConvergenceWarning, stacklevel=2)
        too_small = np.flatnonzero((labels.presence == 1) & (self.phi(data.sizes) == 0))
        if len(too_small):
            warnings.warn(
                f"Bags {name_some(too_small)} are labelled 1 but hold fewer than {self.threshold_} instances, "
                "so their labels were ignored.",
                stacklevel=2,
            )
        return self

    def _keep(self, model: TrainedModel) -> None:
        self._model = model
        self.classes_ = np.array([0, 1])
        self.n_features_in_ = len(model.feature_map.scaling.mean)
        self.threshold_ = model.threshold
        self.history_ = list(model.fit.history)
        self.converged_ = model.fit.converged
        self.stop_reason_ = model.fit.stop_reason

    def phi(self, n: ArrayLike) -> Array:
        """P(yes | n positive instances), in the shape of ``n``."""
        check_is_fitted(self)
        if (np.asarray(n) < 0).any():
            raise InputError("φ is defined for counts from 0 up.")
        return self._model.fit.labeler.phi(n)

    def predict_instance_proba(self, bags: Sequence[ArrayLike]) -> list[Array]:
        """p: each instance's probability from its features alone."""
        data = Bags.from_arrays(bags)
        return data.split(expit(self._checked_logits(data)))

    def instance_posterior(self, bags: Sequence[ArrayLike], y: ArrayLike) -> list[Array]:
        """q: each instance's probability given also its bag's label."""
        data = Bags.from_arrays(bags)
        logits = self._checked_logits(data)
        return data.split(self._model.infer(logits, _as_labels(data, y)).posterior)

    def predict_proba(self, bags: Sequence[ArrayLike]) -> Array:
        """P(no) and P(yes) for each bag, shape (B, 2)."""
        data = Bags.from_arrays(bags)
        return self._bag_chances(self._checked_logits(data), data.offsets)

    def predict(self, bags: Sequence[ArrayLike]) -> Array:
        return (self.predict_proba(bags)[:, 1] >= 0.5).astype(int)

    def _checked_logits(self, data: Bags) -> Array:
        check_is_fitted(self)
        if not len(data.features):
            return np.zeros(0)
        if data.features.shape[1] != self.n_features_in_:
            raise InputError(
                f"These bags have {data.features.shape[1]} features, but the model was fitted on "
                f"{self.n_features_in_}. Give the same features, or fit again."
            )
        return self._logits(data)

    def _logits(self, bags: Bags) -> Array:
        return self._model.logits(bags)

    def _bag_chances(self, logits: Array, offsets: Array) -> Array:
        yes = self._model.presence_probability(logits, offsets)
        return np.column_stack([1 - yes, yes])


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
