"""Training, against simulated truths."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV

from gmil_core import SORLR, InputError, bag_posterior
from gmil_core.bags import Bags, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.fit.em import Problem
from gmil_core.model.labelers.logistic import LogisticLabeler
from gmil_core.model.labelers.table import TableLabeler
from tests.support.simulate import TRUE_WEIGHTS, simulate_bags


def noisy_step(n):
    return 0.9 if n >= 3 else 0.1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["em", "fast"])
@pytest.mark.parametrize("case", [1, 2, 3])
@pytest.mark.parametrize("seed", [0, 1])
def test_no_step_lowers_the_penalised_likelihood(case, solver, seed):
    bags, y, _ = simulate_bags(noisy_step, bags=150, seed=seed)
    history = SORLR(case, 2, solver=solver, max_iter=80).fit(bags, y).history_
    assert np.diff(history).min() >= -1e-9
    assert history[-1] > history[0] + 10


@pytest.mark.parametrize("threshold", [1, 3, 5])
def test_weights_and_threshold_are_recovered(threshold):
    intercept = {1: -6.0, 3: -3.0, 5: -1.5}[threshold]
    bags, y, _ = simulate_bags(lambda n: n >= threshold, bags=3000, intercept=intercept)
    model = SORLR(l2=0.1).fit(bags, y)
    assert model.threshold_ == threshold
    np.testing.assert_allclose(model.coef_, TRUE_WEIGHTS, atol=0.4)
    assert model.intercept_ == pytest.approx(intercept, abs=0.6)


def test_a_large_threshold_is_found_between_the_coarse_steps():
    bags, y, _ = simulate_bags(lambda n: n >= 11, bags=2500, intercept=0.0, sizes=(11, 35))
    assert SORLR(l2=0.1).fit(bags, y).threshold_ == 11


@pytest.mark.parametrize(("case", "phi"), [(1, noisy_step), (2, lambda n: expit(1.5 * n - 4))])
@pytest.mark.parametrize("start", [1, 5])
@pytest.mark.slow
def test_phi_is_recovered_from_a_wrong_start(case, phi, start):
    bags, y, _ = simulate_bags(phi, bags=6000)
    model = SORLR(case, threshold=start, l2=0.1).fit(bags, y)
    error = np.abs(model.phi(np.arange(7)) - [phi(n) for n in range(7)])
    assert error.mean() < 0.05 and error.max() < 0.2  # the value at the rise itself is the least certain
    np.testing.assert_allclose(model.coef_, TRUE_WEIGHTS, atol=0.7)
    assert model.threshold_ == 3


@pytest.mark.slow
def test_one_poor_step_is_not_taken_for_convergence():
    bags, y, _ = simulate_bags(lambda n: expit(1.5 * n - 4), bags=6000, seed=2)
    far = SORLR(2, threshold=1, l2=0.1).fit(bags, y).history_[-1]
    near = SORLR(2, threshold=3, l2=0.1).fit(bags, y).history_[-1]
    assert far == pytest.approx(near, abs=1)


@pytest.mark.parametrize("case", [1, 2, 3])
@pytest.mark.slow
def test_the_fast_solver_reaches_the_optimum_of_em_in_fewer_steps(case):
    bags, y, _ = simulate_bags(noisy_step if case < 3 else lambda n: n >= 3, bags=300)
    fast = SORLR(case, 3, table_size=4).fit(bags, y)
    slow = SORLR(case, 3, table_size=4, solver="em", max_iter=20_000, tol=1e-11).fit(bags, y)
    assert fast.converged_ and slow.converged_
    assert fast.history_[-1] == pytest.approx(slow.history_[-1], abs=1e-3)
    np.testing.assert_allclose(fast.coef_, slow.coef_, atol=0.02)
    assert len(fast.history_) < len(slow.history_) / 2


def test_the_shortcuts_for_large_data_reach_the_same_optimum(monkeypatch):
    bags, y, _ = simulate_bags(lambda n: n >= 3, bags=2000)
    plain = SORLR(3, 3).fit(bags, y)
    monkeypatch.setattr("gmil_core.model.fit.em.PLENTIFUL_INSTANCES", 10_000)
    monkeypatch.setattr("gmil_core.model.learning.published.is_large", lambda *_: True)
    hurried = SORLR(3, 3).fit(bags, y)
    assert hurried.history_[0] > plain.history_[0] and hurried.history_[-1] == pytest.approx(
        plain.history_[-1], abs=1e-3
    )
    np.testing.assert_allclose(hurried.coef_, plain.coef_, atol=0.01)


@pytest.mark.parametrize("labeler", [TableLabeler((0.1, 0.3, 0.8)), LogisticLabeler(-3, 1), LogisticLabeler(-2, 9)])
def test_the_labelers_gradients_are_exact(labeler):
    bags, y, _ = simulate_bags(noisy_step, bags=40)
    data = Bags.from_arrays(bags)
    problem = Problem(data.features, Labels.from_presence(data.offsets, y), 1.0, DEFAULT_CONSTANTS)
    weights = 20 * TRUE_WEIGHTS  # steep, so that no-bags reach the pooled tail
    numerical = approx_fprime(
        labeler.parameters()[0], lambda v: problem.e_step(weights, labeler.with_parameters(v)).objective, 1e-7
    )
    exact = labeler.gradient(labeler.parameters()[0], problem.count_weights(problem.e_step(weights, labeler)))
    np.testing.assert_allclose(exact, numerical, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("case", [1, 2, 3])
def test_predictions_follow_from_p_and_phi(case):
    bags, y, _ = simulate_bags(noisy_step, bags=100)
    model = SORLR(case, 2).fit(bags, y)
    some = [*bags[:3], np.zeros((0, 4))]
    answers = [1, 0, np.nan, 0]
    p = model.predict_instance_proba(some)
    q = model.instance_posterior(some, answers)
    for i, answer in enumerate(answers):
        phi = model.phi(np.arange(len(p[i]) + 1))
        likelihood = {1: phi, 0: 1 - phi}.get(answer, np.ones_like(phi))
        np.testing.assert_allclose(q[i], bag_posterior(p[i], likelihood).instance, atol=1e-9)
        yes = np.exp(bag_posterior(p[i], phi).log_evidence)
        np.testing.assert_allclose(model.predict_proba(some)[i], [1 - yes, yes], atol=1e-9)


def test_a_fit_says_why_it_stopped():
    bags, y, _ = simulate_bags(noisy_step, bags=100)
    with pytest.warns(ConvergenceWarning):
        cut_short = SORLR(3, 3, max_iter=2).fit(bags, y)
    assert not cut_short.converged_ and "limit of 2 iterations" in cut_short.stop_reason_
    assert "stopped rising" in SORLR(3, 3).fit(bags, y).stop_reason_


def test_one_short_yes_bag_is_reported_and_vetoes_no_threshold():
    bags, y, _ = simulate_bags(lambda n: n >= 3, bags=1500)
    with pytest.warns(UserWarning, match="'1500', '1501'"):
        model = SORLR(l2=0.1).fit([*bags, bags[0][:1], np.zeros((0, 4))], [*y, 1, 1])
    assert model.threshold_ == 3


def test_units_and_constant_features_change_nothing():
    bags, y, _ = simulate_bags(lambda n: n >= 2, bags=100)
    odd = [np.column_stack([x * [1e6, 1e-6, 1, 1] + 50, np.full(len(x), 0.1)]) for x in bags]
    plain = np.concatenate(SORLR(3, 2).fit(bags, y).predict_instance_proba(bags))
    np.testing.assert_allclose(np.concatenate(SORLR(3, 2).fit(odd, y).predict_instance_proba(odd)), plain, atol=1e-5)


def test_works_in_a_grid_search():
    bags, y, _ = simulate_bags(lambda n: n >= 4, bags=600)
    assert clone(SORLR(2, 5)).get_params()["threshold"] == 5
    search = GridSearchCV(SORLR(), {"threshold": [1, 4]}, cv=3, scoring="neg_log_loss").fit(bags, y)
    assert search.best_params_ == {"threshold": 4}


@pytest.mark.parametrize(
    ("options", "bags", "y", "words"),
    [
        ({}, [[[1.0]], [[2.0]]], [1, 1], "Add some files labelled no"),
        ({}, [[[1.0]], [[2.0]]], [None, None], "No file has a label"),
        ({}, [[[1.0]], [[np.nan]]], [1, 0], "Bag 1 has a NaN"),
        ({}, [[[1.0]], [[1.0, 2.0]]], [1, 0], "same features"),
        ({}, [[[1.0]], [[2.0]]], [1, -1], "include -1"),
        ({}, [[[1.0]], [[2.0]]], [1], "There are 2 bags"),
        ({"threshold": 2}, [[[1.0]], [[2.0]]], [1, 0], "Lower the threshold"),
        ({"threshold": 0}, [[[1.0]], [[2.0]]], [1, 0], "from 1 up"),
        ({"case": 4}, [[[1.0]], [[2.0]]], [1, 0], "Choose 1, 2 or 3"),
    ],
)
def test_bad_input_is_explained(options, bags, y, words):
    with pytest.raises(InputError, match=words):
        SORLR(**options).fit(bags, y)


@pytest.mark.slow
def test_the_library_does_not_import_streamlit():
    code = "import sys; from gmil_core import SORLR, bag_posterior; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
