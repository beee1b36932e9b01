"""The dual problems that the exact solver takes, and its answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

__all__ = ["Problem", "Solution", "Split", "classification", "regression", "stack_solutions"]

Split = tuple[np.ndarray, np.ndarray]  # training rows, test rows


@dataclass(frozen=True, eq=False)
class Problem:
    """One SVM on some rows of a training set. `_smo` gives the form of the dual."""

    rows: np.ndarray  # ascending
    target: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    epsilon: float = 0.0
    start: "Solution | None" = None  # the solution of this problem with a few more rows


@dataclass(frozen=True, eq=False)
class Solution:
    """The decision function ``K(x, X[support]) @ coef + intercept``."""

    support: np.ndarray
    coef: np.ndarray
    intercept: float
    iterations: int
    converged: bool


def classification(rows: np.ndarray, is_positive: np.ndarray, cost: np.ndarray | float) -> Problem:
    """A soft-margin C-SVC, with one cost or a cost for each row."""
    target = np.where(is_positive, 1.0, -1.0)
    return Problem(rows, target, np.minimum(target * cost, 0), np.maximum(target * cost, 0))


def regression(rows: np.ndarray, values: np.ndarray, cost: np.ndarray, epsilon: float) -> Problem:
    return Problem(rows, values.astype(np.float64), -cost, cost, epsilon)


def stack_solutions(solutions: Sequence[Solution]) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """All support rows, their coefficients (rows, solutions), and the intercepts."""
    support, position = np.unique(np.concatenate([each.support for each in solutions]), return_inverse=True)
    starts = np.cumsum([0, *(len(each.support) for each in solutions)])
    values = np.concatenate([each.coef for each in solutions])
    coef = sparse.csc_array((values, position, starts), shape=(len(support), len(solutions))).tocsr()
    return support, coef, np.array([each.intercept for each in solutions])
