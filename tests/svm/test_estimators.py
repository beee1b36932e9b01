"""scikit-learn's LIBSVM is the reference."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import model_selection
from sklearn import svm as reference
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import noisy_classes

from bioscripts.cabins import CabinRegressor
from bioscripts.svm import SVC, SVR, ReducedSVC, cross_val_predict
from bioscripts.svm.gram import Gram

CLOSE = 0.01


def assert_same_decisions(X, y, test, sample_weight=None, ours=(), **parameters):
    model = SVC(decision_function_shape="ovo", **parameters, **dict(ours)).fit(X, y, sample_weight)
    # At its default tolerance LIBSVM itself is up to 0.01 from its own optimum.
    expected = reference.SVC(decision_function_shape="ovo", **{**parameters, "tol": 1e-5}).fit(X, y, sample_weight)
    np.testing.assert_allclose(model.decision_function(test), expected.decision_function(test), atol=CLOSE)
    return model, expected


def test_two_points_have_the_textbook_solution():
    model = SVC(kernel="linear", C=10).fit([[0, 0], [2, 0]], ["no", "yes"])
    np.testing.assert_allclose(model.coef_, [[1, 0]])
    np.testing.assert_allclose(model.intercept_, [-1])
    np.testing.assert_allclose(model.dual_coef_, [[-0.5, 0.5]])
    assert model.predict([[0.9, 5], [1.1, -5]]).tolist() == ["no", "yes"]


@pytest.mark.parametrize("rows", [150, 900])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"gamma": "auto", "C": 30},
        {"kernel": "linear"},
        {"kernel": "poly", "degree": 2, "coef0": 1},
        {"kernel": "sigmoid", "gamma": 0.01},
        {"class_weight": "balanced"},
        {"class_weight": {0: 4}},
        {"C": 0.01, "gamma": 1e-4},  # no free rows
        {"kernel": laplacian_kernel},
    ],
)
def test_decisions_match(rows, classes, parameters):
    X, y, _ = noisy_classes(rows + 100, classes=classes)
    assert_same_decisions(X[:rows], y[:rows], X[rows:], **parameters)


@pytest.mark.parametrize("memory_mb", [None, 2])
@pytest.mark.parametrize(
    ("parameters", "scale", "shift"),
    [
        ({"C": 1, "gamma": 0.2}, 1, 0),
        ({"C": 20, "gamma": 0.05}, 1, 0),  # 16 bits, then a pass to remove their error
        ({"C": 1000, "gamma": 0.02, "tol": 1e-4}, 1, 0),
        ({"C": 1000, "gamma": 1e-5, "tol": 1e-4}, 1, 0),
        ({"C": 10, "gamma": 1e-6}, [1000, 500, 1, 1, 0.01, 30], 1e5),
    ],
)
def test_large_and_ill_conditioned_fits_match(parameters, scale, shift, memory_mb):
    X, y, _ = noisy_classes(3700)
    X = X * scale + shift
    assert_same_decisions(X[:3500], y[:3500], X[3500:], ours={"memory_mb": memory_mb}, **parameters)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_sparse_rows_match(kernel):
    X, y, _ = noisy_classes(700, features=30, classes=3)
    X = sparse.csr_matrix(X * (np.abs(X) > 1))
    model, expected = assert_same_decisions(X[:600], y[:600], X[600:], kernel=kernel)
    np.testing.assert_allclose(model.decision_function(X.toarray()), expected.decision_function(X), atol=CLOSE)


@pytest.mark.parametrize("outliers", [[1e9], [1e12], 1.7e9 + 1e6 * np.arange(700)], ids=["1e9", "1e12", "timestamps"])
def test_rows_very_many_kernel_widths_apart(outliers):
    X, y, _ = noisy_classes(700)
    X[: len(outliers), 2] = outliers
    # LIBSVM's own arithmetic fails here, so it gets the true kernel.
    kernel = np.exp(-0.1 * cdist(X, X, "sqeuclidean"))
    expected = reference.SVC(kernel="precomputed").fit(kernel, y).decision_function(kernel)
    np.testing.assert_allclose(SVC(gamma=0.1).fit(X, y).decision_function(X), expected, atol=CLOSE)


def test_a_row_beyond_single_precision_gets_the_intercept():
    model = SVC(gamma=1).fit(*noisy_classes(1500)[:2])
    np.testing.assert_array_equal(model.decision_function(np.full((1, 6), 1e60)), model.intercept_)


def test_unscaled_sparse_float32_matches():
    X, y, _ = noisy_classes(150)
    X = sparse.csr_matrix((X + 1000).astype(np.float32))
    assert_same_decisions(X, y, X, gamma=0.1)


@pytest.mark.filterwarnings("error")
def test_large_targets_only_shift_a_regression():
    X, _, y = noisy_classes(150)
    np.testing.assert_allclose(
        SVR(max_iter=5000).fit(X, y + 1e9).predict(X) - 1e9, SVR().fit(X, y).predict(X), atol=CLOSE
    )


def test_hard_margin_and_a_kernel_of_strings():
    def shared_letters(left, right):
        return np.array([[len(set(one) & set(other)) for other in right] for one in left], float)

    assert_same_decisions(["MKV", "MKL", "GWP", "GWL"], [0, 0, 1, 1], ["MK", "WP"], kernel=shared_letters, C=np.inf)


def test_precomputed_kernel_and_sample_weights_match():
    X, y, _ = noisy_classes(600, classes=3)
    weights = np.random.default_rng(0).uniform(0.2, 3, 500)
    gram = rbf_kernel(X, X[:500], 0.2)
    assert_same_decisions(gram[:500], y[:500], gram[500:], weights, kernel="precomputed")


@pytest.mark.parametrize("classes", [2, 4])
def test_fitted_attributes_have_the_same_layout(classes):
    X, y, _ = noisy_classes(120, classes=classes)
    model, expected = SVC(tol=1e-7).fit(X, y), reference.SVC(tol=1e-7).fit(X, y)
    for name in ("classes_", "support_", "n_support_", "support_vectors_", "dual_coef_", "intercept_"):
        np.testing.assert_allclose(getattr(model, name), getattr(expected, name), atol=1e-3, err_msg=name)
    np.testing.assert_allclose(model.decision_function(X), expected.decision_function(X), atol=1e-3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), expected.predict(X))


def test_one_against_rest_matches():
    X, y, _ = noisy_classes(300, classes=4)
    expected = OneVsRestClassifier(reference.SVC()).fit(X, y).decision_function(X)
    np.testing.assert_allclose(SVC(multi_class="ovr").fit(X, y).decision_function(X), expected, atol=CLOSE)


@pytest.mark.parametrize("sampling", ["over", "under"])
def test_sampling_finds_a_rare_class(sampling):
    X, _, score = noisy_classes(3000)
    y = score > np.quantile(score, 0.95)

    def recall(model):
        return model.fit(X[:1500], y[:1500]).predict(X[1500:])[y[1500:]].mean()

    assert recall(SVC(gamma=0.05, sampling=sampling, random_state=0)) > max(0.75, recall(SVC(gamma=0.05)) + 0.3)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("classes", "multi_class"), [(2, "ovo"), (4, "ovo")])
def test_probabilities_are_close_to_libsvm(classes, multi_class):
    X, y, _ = noisy_classes(1400, classes=classes)
    ours = (
        SVC(probability=True, random_state=0, multi_class=multi_class).fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    )
    theirs = reference.SVC(probability=True, random_state=0).fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    np.testing.assert_allclose(ours.sum(axis=1), 1)
    assert np.abs(ours - theirs).mean() < 0.015
    assert log_loss(y[1000:], ours) < log_loss(y[1000:], theirs) + 0.01


@pytest.mark.parametrize(("rows", "memory_mb"), [(200, None), (3300, None), (3300, 2)])
@pytest.mark.parametrize("parameters", [{}, {"C": 10, "epsilon": 0.5}, {"epsilon": 0}, {"kernel": "linear", "C": 0.1}])
def test_regression_matches(rows, memory_mb, parameters):
    X, _, y = noisy_classes(rows + 100)
    ours = SVR(**parameters, memory_mb=memory_mb).fit(X[:rows], y[:rows]).predict(X[rows:])
    np.testing.assert_allclose(ours, reference.SVR(**parameters).fit(X[:rows], y[:rows]).predict(X[rows:]), atol=CLOSE)


@pytest.mark.parametrize("gamma", [0.2, "scale"])
@pytest.mark.parametrize(("rows", "classes", "memory_mb"), [(300, 3, None), (2600, 2, None), (2600, 2, 2)])
def test_cross_val_predict_matches(gamma, rows, classes, memory_mb):
    X, y, _ = noisy_classes(rows, classes=classes)
    options = {"cv": GroupKFold(4), "groups": np.arange(rows) // 17, "method": "decision_function"}
    ours = cross_val_predict(SVC(gamma=gamma, memory_mb=memory_mb), X, y, **options)
    theirs = model_selection.cross_val_predict(reference.SVC(gamma=gamma), X, y, **options)
    # A vote flips where a pair's output is within the tolerance of zero.
    assert (np.abs(ours - theirs) > CLOSE).mean() <= (0.01 if classes > 2 else 0)


@pytest.mark.parametrize("estimator", [SVC(gamma=0.2), SVR(gamma=0.2), CabinRegressor()])
def test_all_folds_share_one_kernel(estimator, monkeypatch):
    X, y, _ = noisy_classes(400, classes=3)
    sizes, compute = [], Gram.block
    monkeypatch.setattr(Gram, "block", lambda self, rows, *more: sizes.append(len(rows)) or compute(self, rows, *more))
    ours = cross_val_predict(estimator, X, y * 50, cv=KFold(5, shuffle=True, random_state=0))
    assert sizes == [400]
    assert not hasattr(estimator, "n_features_in_")
    apart = model_selection.cross_val_predict(estimator, X, y * 50, cv=KFold(5, shuffle=True, random_state=0))
    assert (np.abs(ours - apart) < CLOSE).mean() > 0.99


def test_a_class_missing_from_a_training_fold_gets_probability_zero():
    X, y, _ = noisy_classes(90, classes=2)
    y[:4] = 2
    probabilities = cross_val_predict(SVC(probability=True), X, y, cv=KFold(3), method="predict_proba")
    assert probabilities.shape == (90, 3)
    assert not probabilities[:30, 2].any()


def test_splits_must_be_a_partition():
    X, y, _ = noisy_classes(50)
    with pytest.raises(ValueError, match="partitions"):
        cross_val_predict(SVC(), X, y, cv=ShuffleSplit(2, random_state=0))


def test_works_in_pipeline_and_grid_search():
    X, y, _ = noisy_classes(200)
    grid = {"svc__C": [0.01, 3], "svc__gamma": [0.05, 5]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), svc), grid).fit(X, y) for svc in (SVC(), reference.SVC())
    )
    assert ours.best_params_ == theirs.best_params_
    assert (
        cross_val_predict(ours.best_estimator_, X, y).tolist()
        == cross_val_predict(theirs.best_estimator_, X, y).tolist()
    )


def test_iteration_limit_warns():
    X, y, _ = noisy_classes(600)
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = SVC(max_iter=5).fit(X, y)
    assert (model.fit_status_, model.n_iter_.tolist()) == (1, [5])


def known_failures(estimator):
    # scikit-learn's own SVC and SVR fail these two: gamma="scale" ignores weights, and tol is not 1e-7.
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return {} if isinstance(estimator, CabinRegressor) else dict.fromkeys(names, "as in scikit-learn")


@pytest.mark.filterwarnings("ignore:y is not within")
@parametrize_with_checks(
    [SVC(), SVC(probability=True), SVR(), CabinRegressor(), ReducedSVC(epochs=1)], expected_failed_checks=known_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
