"""The default model as a scikit-learn estimator."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS, Constants
from gmil_core.model.estimator import BagClassifier
from gmil_core.model.fit.fitting import check_trainable
from gmil_core.model.learning.starting_model import StartingModel
from gmil_core.model.learning.training import Round, Training
from gmil_core.model.settings import TrainSettings
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread


class Annotator(BagClassifier):
    """The model of the app and the command line: ``SORLR`` with a kernel, which also learns from checks.

    Bags are a list of (n_b, d) arrays. Labels are 1 or 0; NaN or None marks an unlabelled bag.
    A ``case`` or ``threshold`` of None is chosen by cross-validation, given six bags of each kind.

    Parameters
    ----------
    case : 1, 2, 3 or None
        φ is a table, a logistic curve or a step.
    threshold : int or None
        Case 3's step, and where Cases 1 and 2 start their rise.
    table_size : int or None
        Case 1's m: larger counts share its value. If None, twice the threshold and at least 10.
    l2 : float or None
        The likelihood is penalised by l2 / 2 times the squared weights of the mapped features. None is 0.05.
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

    constants: Constants = DEFAULT_CONSTANTS
    _start: StartingModel | None = None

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

    @classmethod
    def of(cls, settings: TrainSettings) -> Annotator:
        return cls(**{name: value for name, value in asdict(settings).items() if name != "preset"})

    def _train(self, bags: Bags, labels: Labels) -> None:
        self._start = None
        self.learn(bags, labels)

    @one_thread()
    def learn(
        self,
        bags: Bags,
        labels: Labels,
        sites: Array | None = None,
        ordinary: Array | None = None,
        progress: Progress = silent,
    ) -> Training:
        """``fit``, from all that was said of the bags and within them.

        ``ordinary`` are the features of a sample of the whole survey, if the bags are not all of it. Called again
        with other checks and all else the same, it gives what a new estimator would, in a small part of the time.
        """
        settings = TrainSettings(**self.get_params())
        check_trainable(labels, settings.threshold)
        sites = np.full(len(bags), "") if sites is None else sites
        ordinary = bags.features if ordinary is None else ordinary
        whole = labels.of_whole_bags()
        own = np.flatnonzero(whole.labelled)
        given = (bags.take(own), whole.take(own), sites[own], ordinary, settings, self.constants)
        if not (self._start and self._start.serves(*given)):
            self._start = StartingModel.of(*given, progress)
        training = Round(self._start, bags, labels, sites, own).training()
        self._keep(training.model)
        return training
