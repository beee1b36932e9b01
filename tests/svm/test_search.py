import random

import numpy as np
import pytest
from scipy import sparse
from sklearn import model_selection
from sklearn import svm as reference
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, MaxAbsScaler, MinMaxScaler, StandardScaler
from support import noisy_classes

from bioscripts.svm import SVC, SVR, GeneticSearchCV, GridSearchCV, cross_val_predict
from bioscripts.svm._descent import Descent
from bioscripts.svm.genetic import evolve
from bioscripts.svm.gram import Gram

GRID = {"C": [0.1, 1, 30], "gamma": [0.01, 0.3]}


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(1) or original(*arguments))
    return calls


@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1_macro", lambda fit, X, y: fit.score(X[::2], y[::2])])
def test_grid_search_gives_scikit_learns_results(scoring):
    X, y, _ = noisy_classes(400)
    ours = GridSearchCV(SVC(), GRID, scoring=scoring).fit(X, y)
    theirs = model_selection.GridSearchCV(reference.SVC(), GRID, scoring=scoring).fit(X, y)
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    assert ours.best_params_ == theirs.best_params_
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=0.006)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)


def test_a_grid_needs_one_kernel_for_each_gamma(monkeypatch):
    X, _, y = noisy_classes(300)
    kernels = count_calls(monkeypatch, Gram, "block")
    GridSearchCV(SVR(), GRID, refit=False).fit(X, y)
    assert len(kernels) == 2


def test_a_pipelines_scaler_sees_training_folds_only(monkeypatch):
    X, _, y = noisy_classes(150)
    X[0] *= 40
    grid = {f"svr__{name}": values for name, values in GRID.items()}
    kernels = count_calls(monkeypatch, Gram, "block")
    ours = GridSearchCV(make_pipeline(StandardScaler(), SVR()), grid, cv=3, refit=False).fit(X, y)
    theirs = model_selection.GridSearchCV(make_pipeline(StandardScaler(), reference.SVR()), grid, cv=3).fit(X, y)
    assert len(kernels) == 2 * 3
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=0.002)


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_an_invalid_candidate_scores_nan_as_in_scikit_learn():
    X, y, _ = noisy_classes(60)
    with pytest.warns(FitFailedWarning):
        assert GridSearchCV(SVC(), {"C": [-1, 1]}).fit(X, y).best_params_ == {"C": 1}


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(gamma=0.2, C=3),
        SVC(gamma=0.2, class_weight="balanced"),
        SVR(gamma=0.2),
        make_pipeline(MinMaxScaler(), SVC(gamma=2)),
    ],
)
def test_leave_one_out_equals_refitting_everything(estimator):
    X, y, _ = noisy_classes(90)
    method = "predict" if isinstance(estimator, SVR) else "decision_function"
    expected = model_selection.cross_val_predict(estimator, X, y, cv=LeaveOneOut(), method=method)
    np.testing.assert_allclose(cross_val_predict(estimator, X, y, cv=LeaveOneOut(), method=method), expected, atol=0.01)


def test_leave_one_out_refits_only_for_support_vectors(monkeypatch):
    X, y, _ = noisy_classes(200, features=2, classes=3)
    estimator = SVC(gamma=0.5, C=10)
    memberships = np.count_nonzero(clone(estimator).fit(X, y).dual_coef_)
    fits = count_calls(monkeypatch, Descent, "improve")
    cross_val_predict(estimator, X, y, cv=LeaveOneOut())
    assert len(fits) == memberships < 200


def test_evolution_climbs_and_scores_no_pair_twice():
    asked = []

    def score(pairs):
        asked.extend(pairs)
        return [-abs(C - 300) / 100 - abs(np.log2(gamma) + 6) for C, gamma in pairs]

    state = random.getstate()
    scores = evolve(score, 25, seed=0)
    assert random.getstate() == state
    assert len(asked) == len(scores)
    assert max(scores.values()) > max(-0.2, *list(scores.values())[:20])
    assert all(C.is_integer() and 1 <= C <= 1024 and 2**-15 <= gamma <= 8 for C, gamma in scores)


def test_genetic_search_is_seeded_and_as_good_as_a_grid():
    X, y, _ = noisy_classes(200)
    first, second = (GeneticSearchCV(SVC(), generations=3, cv=3, random_state=0).fit(X, y) for _ in range(2))
    assert first.best_params_ == second.best_params_
    assert first.best_score_ == pytest.approx(
        model_selection.cross_val_score(first.best_estimator_, X, y, cv=3).mean(), abs=0.006
    )
    assert first.best_score_ > GridSearchCV(SVC(), GRID, cv=3).fit(X, y).best_score_ - 0.02


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first_step", [MaxAbsScaler(), KernelCenterer()])
@pytest.mark.parametrize("kind", ["bootstrap", "masks"])
def test_unusual_splits_and_inputs_score_as_in_scikit_learn(first_step, kind):
    X, y, _ = noisy_classes(150, classes=3)
    X = X @ X.T / 6 if isinstance(first_step, KernelCenterer) else sparse.coo_matrix(X)
    drawn = np.repeat(np.arange(100), 1 + 5 * (y[:100] == 0))
    split = (drawn, np.arange(100, 150)) if kind == "bootstrap" else (np.arange(150) < 100, np.arange(150) >= 100)

    def scores(search, svc, costs):
        pipeline = make_pipeline(first_step, svc(gamma=0.5, class_weight="balanced"))
        return search(pipeline, {"svc__C": costs}, cv=iter([split])).fit(X, y).cv_results_["mean_test_score"]

    # At a much smaller C every row is at its bound, and the intercept is not unique.
    for costs in ([1, 3], [-1, 3]):
        np.testing.assert_allclose(
            scores(GridSearchCV, SVC, costs), scores(model_selection.GridSearchCV, reference.SVC, costs)
        )
