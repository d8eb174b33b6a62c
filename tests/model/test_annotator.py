"""The default model as a scikit-learn estimator."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV

from gmil_core import Annotator, InputError
from gmil_core.bags import Bags, Labels
from gmil_core.model.settings import TrainSettings
from tests.support.simulate import simulate_bags
from tests.support.training import train


@pytest.mark.parametrize("options", [{}, {"case": 2, "threshold": 2, "l2": 0.1, "seed": 5}])
def test_it_gives_the_numbers_of_the_app(options):
    features, y, _ = simulate_bags(lambda n: n >= 2, bags=60)
    unlabelled = np.arange(60) % 10 == 0
    answers = np.where(unlabelled, np.nan, y)
    annotator = Annotator(**options).fit(features, answers)

    bags = Bags.from_arrays(features)
    labels = Labels.from_presence(bags.offsets, np.where(unlabelled, -1, y))
    model = train(bags, labels, TrainSettings(**options)).model
    logits = model.logits(bags)
    yes = model.presence_probability(logits, bags.offsets)
    posterior = np.concatenate(annotator.instance_posterior(features, answers))
    np.testing.assert_array_equal(posterior, model.infer(logits, labels).posterior)
    np.testing.assert_array_equal(np.concatenate(annotator.predict_instance_proba(features)), expit(logits))
    np.testing.assert_array_equal(annotator.predict_proba(features), np.column_stack([1 - yes, yes]))
    np.testing.assert_array_equal(annotator.phi([0, 1, 5]), model.fit.labeler.phi([0, 1, 5]))
    assert annotator.threshold_ == model.threshold
    assert annotator.history_ == list(model.fit.history) and annotator.converged_


def test_works_in_a_grid_search():
    bags, y, _ = simulate_bags(lambda n: n >= 2, bags=60)
    assert clone(Annotator(2, 5, seed=3)).get_params() == Annotator().get_params() | {
        "case": 2,
        "threshold": 5,
        "seed": 3,
    }
    search = GridSearchCV(Annotator(3, 2), {"l2": [1e4, 0.05]}, cv=2, scoring="neg_log_loss").fit(bags, y)
    assert search.best_params_ == {"l2": 0.05} and search.predict(bags).shape == (60,)


def test_misuse_is_explained():
    bags, y, _ = simulate_bags(lambda n: n >= 2, bags=10)
    with pytest.raises(NotFittedError):
        Annotator().predict_proba(bags)
    with pytest.warns(ConvergenceWarning):
        model = Annotator(max_iter=1).fit(bags, y)
    with pytest.raises(InputError, match="fitted on 4"):
        model.predict_proba([np.zeros((3, 2))])
    assert model.predict_proba([np.zeros((0, 4))]).tolist() == [[1.0, 0.0]]
