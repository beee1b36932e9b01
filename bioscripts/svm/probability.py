"""Probabilities from decision values, as LIBSVM derives them."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

__all__ = ["couple_pairs", "fit_sigmoid"]

LEAST_PROBABILITY = 1e-7


def fit_sigmoid(outputs: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """Platt's slope and offset: the positive class has probability ``expit(slope * output + offset)``."""
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    target = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    unit = max(float(np.abs(outputs).max(initial=0)), 1.0)
    design = np.column_stack([outputs / unit, np.ones(len(outputs))])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logit = design @ parameters
        return float((np.logaddexp(0, logit) - target * logit).sum()), design.T @ (expit(logit) - target)

    return minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B").x / [unit, 1]


def couple_pairs(pairwise: np.ndarray, classes: int) -> np.ndarray:
    """Class probabilities from each pair's probability of its first class (Wu, Lin and Weng 2004, method 2)."""
    first, second = np.triu_indices(classes, 1)
    wins = np.zeros((len(pairwise), classes, classes))
    wins[:, first, second] = np.clip(pairwise, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    wins[:, second, first] = 1 - wins[:, first, second]
    system = np.ones((len(pairwise), classes + 1, classes + 1))
    system[:, :classes, :classes] = -wins * wins.transpose(0, 2, 1)
    system[:, range(classes), range(classes)] = np.square(wins).sum(axis=1)
    system[:, classes, classes] = 0
    probabilities = np.maximum(np.linalg.solve(system, np.eye(classes + 1)[classes])[:, :classes], 0)
    return probabilities / probabilities.sum(axis=1, keepdims=True)
