import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC
from support import noisy_classes

from bioscripts.svm.reduced import ReducedSet
from bioscripts.svm.resources import Resources


def targets_of(y):
    return np.where(y[:, None] == np.unique(y), 1, -1).astype(np.int8)


def test_weights_match_liblinear_on_nystrom_features():
    X, y, _ = noisy_classes(3000, classes=3)
    targets = targets_of(y)
    targets[::3, 0] = 0
    machine = ReducedSet(C=1, gamma=0.2, centres=60).fit(X, targets, Resources(2))
    values, vectors = np.linalg.eigh(rbf_kernel(machine.centres.astype(float), gamma=0.2))
    features = rbf_kernel(X, machine.centres, gamma=0.2) @ (vectors / np.sqrt(values))
    for column, target in enumerate(targets.T):
        linear = LinearSVC(C=1, intercept_scaling=100, tol=1e-8).fit(features[target != 0], target[target != 0])
        assert np.abs(machine.outputs(X)[:, column] - linear.decision_function(features)).mean() < 0.02


def test_learned_centres_reach_the_exact_accuracy_with_few():
    X, y, _ = noisy_classes(24_000, features=20)

    def accuracy(epochs):
        machine = ReducedSet(1, 0.05, 16, epochs).fit(X[:20_000], targets_of(y[:20_000]), Resources(2))
        return (machine.outputs(X[20_000:]).argmax(axis=1) == y[20_000:]).mean()

    exact = SVC(gamma=0.05).fit(X[:5000], y[:5000]).score(X[20_000:], y[20_000:])
    assert accuracy(epochs=15) > max(exact - 0.01, accuracy(epochs=0) + 0.01)


def test_neither_threads_nor_memory_change_the_model():
    X, y, _ = noisy_classes(5000)
    solver = ReducedSet(1, 0.2, 40, epochs=1)
    first, second = (solver.fit(X, targets_of(y), given) for given in (Resources(1), Resources(3, 0.01)))
    np.testing.assert_array_equal(first.coef, second.coef)


def test_no_centre_is_a_training_row():
    X, y, _ = noisy_classes(300)
    X[0] += 50  # an outlier would be a cluster of its own
    centres = ReducedSet(1, 0.2, 1000).fit(X, targets_of(y), Resources(1)).centres
    assert np.abs(X[:, None] - centres).max(axis=2).min() > 1e-3
