"""The default model as a scikit-learn estimator."""

from __future__ import annotations

from gmil_core.model.estimator import BagClassifier


class Annotator(BagClassifier):
    """The model of the app and the command line: ``SORLR`` with a kernel, tuning, and allowance for wrong labels.

    Bags are a list of (n_b, d) arrays. Labels are 1 or 0; NaN or None marks an unlabelled bag.
    A ``case``, ``threshold`` or ``l2`` of None is chosen by cross-validation, given six bags of each kind.

    Parameters
    ----------
    case : 1, 2, 3 or None
        φ is a table, a logistic curve or a step.
    threshold : int or None
        Case 3's step, and where Cases 1 and 2 start their rise.
    table_size : int or None
        Case 1's m: larger counts share its value. If None, twice the threshold and at least 10.
    l2 : float or None
        The likelihood is penalised by l2 / 2 times the squared weights of the mapped features.
    solver : "fast" or "em"
        EM with quasi-Newton acceleration, or step for step as published.
    max_iter, tol
        Stop after so many iterations, or when one gains less than ``tol`` of the objective's size.
    seed : int
        Draws the kernel's landmarks and the folds, as ``--seed`` does.

    Attributes
    ----------
    threshold_ : int
        The smallest count at which yes is at least as likely as no.
    history_ : list of float
        The penalised log-likelihood at the start and after each iteration of the last fit.
    converged_ : bool, and stop_reason_ : str
    """

    _preset = "default"

    def __init__(
        self,
        case: int | None = None,
        threshold: int | None = None,
        *,
        table_size: int | None = None,
        l2: float | None = None,
        solver: str = "fast",
        max_iter: int = 500,
        tol: float = 1e-8,
        seed: int = 0,
    ) -> None:
        self.case = case
        self.threshold = threshold
        self.table_size = table_size
        self.l2 = l2
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed
