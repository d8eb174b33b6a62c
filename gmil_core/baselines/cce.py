"""CCE: cluster the instances, describe each bag by its clusters, and let SVMs vote over several clusterings."""

from __future__ import annotations

import warnings

import numpy as np
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from gmil_core.bags import Array, Bags
from gmil_core.baselines.task import Scores, Task

GROUPS = (10, 20, 40, 60, 80)
ROWS_TO_CLUSTER = 10_000
SVM_C = 10.0


def _clusterings(task: Task) -> list[tuple[int, Array, Array]]:
    """For each number of groups: the group of each training and each held-out instance."""
    split = task.split
    found = []
    train = split.design[:, :-1].astype(np.float32)
    test = split.test_design[:, :-1].astype(np.float32)
    sample = train[:: -(-len(train) // ROWS_TO_CLUSTER)]
    warnings.filterwarnings("ignore", "Number of distinct clusters", ConvergenceWarning)
    with threadpool_limits(1, "openmp"):  # its sums would otherwise depend on the number of cores
        for groups in (min(groups, len(sample)) for groups in GROUPS):
            task.progress("", 0.0)
            means = KMeans(groups, n_init=1, max_iter=50, random_state=task.settings.seed).fit(sample)
            found.append((groups, means.predict(train), means.predict(test) if len(test) else np.zeros(0, int)))
    return found


def cce(task: Task, *, counting: bool) -> Scores:
    """CCE has no instance classifier. Scoring an instance as a bag of one is our convention."""
    split = task.split
    margins = []
    if "clusterings" not in split.shared:
        split.shared["clusterings"] = _clusterings(task)

    def described(bags: Bags, members: Array, groups: int) -> Array:
        counts = np.zeros((len(bags), groups))
        np.add.at(counts, (np.repeat(np.arange(len(bags)), bags.sizes), members), 1)
        return counts if counting else np.minimum(counts, 1)

    for groups, train, test in split.shared["clusterings"]:
        machine = SVC(C=SVM_C).fit(described(split.train, train, groups), split.yes)
        alone = machine.decision_function(np.eye(groups))[test]
        margins.append(np.concatenate([alone, machine.decision_function(described(split.test, test, groups))]))
    # The majority decides which side of 0.5 a score falls; the margins only break ties.
    scores = ((np.array(margins) > 0).sum(axis=0) + expit(margins).mean(axis=0)) / (len(margins) + 1)
    return Scores(scores[: len(split.test.features)], scores[len(split.test.features) :])
