"""Probabilities from SVM outputs, by multinomial logistic regression."""

from collections.abc import Sequence

import numpy as np

__all__ = ["fit_logits", "fit_slopes", "probabilities", "softmax"]

NEVER = -30.0  # the logit of a class that no training row has
MOST_OFFSETS = 20  # with more classes, each has too few rows for an offset of its own
MOST_ROWS = 300_000  # plenty for a few hundred weights


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_logits(outputs: np.ndarray, labels: np.ndarray, classes: Sequence[str], is_balanced: bool) -> np.ndarray:
    """Weights, shape (SVMs + 1, classes); the last row is the intercept."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and not needed to predict

    step = 1 + len(labels) // MOST_ROWS
    outputs, labels = outputs[::step].astype(float), labels[::step]
    seen = [classes.index(name) for name in np.unique(labels)]
    weights = np.zeros((outputs.shape[1] + 1, len(classes)))
    weights[-1] = NEVER
    weights[-1, seen] = 0
    if len(seen) > 1:
        fit = LogisticRegression(solver="newton-cholesky", class_weight="balanced" if is_balanced else None)
        fit.fit(outputs, labels)
        # With two classes, scikit-learn gives only the second one's logit.
        weights[:, seen[-len(fit.coef_) :]] = np.vstack([fit.coef_.T, fit.intercept_])
    return weights


def probabilities(outputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return softmax(outputs @ weights[:-1] + weights[-1])


def fit_slopes(margins: np.ndarray, classes: np.ndarray, weights: np.ndarray, is_other: np.ndarray) -> np.ndarray:
    """A slope and an offset for each class's own margin, shape (2, classes), where rows are too few for a matrix.

    Both follow the size of the class, so that they take three numbers, and a weak prior holds them back.
    A class that `is_other` stands for all the rest, and has a slope and an offset of its own.
    """
    from scipy.optimize import minimize

    margins, rows, count = margins.astype(np.float32), np.arange(len(classes)), margins.shape[1]
    totals, single_weights = np.bincount(classes, weights, count), weights.astype(np.float32)
    sizes = np.log(totals + 0.5) - np.log(totals + 0.5).mean()
    own = np.eye(count)
    # Each row is what one parameter adds to the classes' log slopes, or to their offsets.
    for_slopes = np.vstack([np.ones(count), sizes, own[is_other]])
    for_offsets = np.vstack([sizes, own[is_other | (count <= MOST_OFFSETS)]])
    is_loose = np.concatenate([[True, False], is_other[is_other], [False], is_other[for_offsets[1:].any(axis=0)]])
    prior = np.where(is_loose, 0.01, 0.2)
    prior[[1, len(for_slopes)]] = 4, 1
    unit = float(np.ptp(margins, axis=1).mean()) + 1e-6

    def readout(point: np.ndarray) -> np.ndarray:
        slopes, offsets = np.split(point, [len(for_slopes)])
        return np.array([np.exp(slopes @ for_slopes) / unit, offsets @ for_offsets + NEVER * (totals == 0)])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, offsets = readout(point).astype(np.float32)
        scaled = slopes * margins
        errors = softmax(scaled + offsets)
        value = prior @ point**2 / 2 - weights @ np.log(errors[rows, classes].astype(float) + 1e-30)
        errors[rows, classes] -= 1
        slope = [for_slopes @ (single_weights @ (errors * scaled)), for_offsets @ (single_weights @ errors)]
        return value, prior * point + np.concatenate(slope)

    bounds = [(-5, 5), (-1, 1), *[(-5, 5)] * is_other.sum(), *[(-30, 30)] * len(for_offsets)]
    return readout(minimize(loss, np.eye(len(prior))[0], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x)
