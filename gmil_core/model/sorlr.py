"""The published linear model as a scikit-learn estimator."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.estimator import BagClassifier
from gmil_core.model.learning.published import train_published
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import TrainedModel, presence_evidence
from gmil_core.progress import silent


class SORLR(BagClassifier):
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

    def _train(self, bags: Bags, labels: Labels) -> None:
        settings = TrainSettings(**self.get_params(), preset="paper")
        self._keep(train_published(bags, labels, settings, None, silent).model)

    def _keep(self, model: TrainedModel) -> None:
        super()._keep(model)
        self.coef_, self.intercept_ = model.feature_map.scaling.in_original_units(model.fit.weights)

    def _logits(self, bags: Bags) -> Array:
        return bags.features @ self.coef_ + self.intercept_

    def _bag_chances(self, logits: Array, offsets: Array) -> Array:
        # Each answer is computed apart, as 1 − P(yes) would round a long bag's small P(no) to 0.
        model = self._model
        evidence = [presence_evidence(logits, offsets, model.fit.labeler, answer) for answer in (0, 1)]
        return np.exp(np.column_stack(evidence))
