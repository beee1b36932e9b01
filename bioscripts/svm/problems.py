"""The dual problems that the exact solver takes, and its answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .kernels import Matrix

__all__ = ["Problem", "Solution", "Split", "classification", "regression", "stack_solutions"]

MOST_DENSE_COEFFICIENTS = 200_000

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
    upper = is_positive * cost
    return Problem(rows, is_positive * 2.0 - 1, upper - cost, upper)


def regression(rows: np.ndarray, values: np.ndarray, cost: np.ndarray, epsilon: float) -> Problem:
    return Problem(rows, values.astype(np.float64), -cost, cost, epsilon)


def stack_solutions(solutions: Sequence[Solution]) -> tuple[np.ndarray, Matrix, np.ndarray]:
    """All support rows, their coefficients (rows, solutions), and the intercepts."""
    intercepts = np.array([each.intercept for each in solutions])
    if len(solutions) == 1:
        return solutions[0].support, solutions[0].coef[:, None], intercepts
    rows, values = (
        np.concatenate([each.support for each in solutions]),
        np.concatenate([each.coef for each in solutions]),
    )
    is_support = np.bincount(rows) > 0
    support, places = np.flatnonzero(is_support), (np.cumsum(is_support) - 1)[rows]
    columns = np.repeat(np.arange(len(solutions)), [len(each.coef) for each in solutions])
    if len(support) * len(solutions) > max(MOST_DENSE_COEFFICIENTS, 3 * len(values)):
        return support, sparse.csr_array((values, (places, columns)), (len(support), len(solutions))), intercepts
    coef = np.zeros((len(support), len(solutions)))
    coef[places, columns] = values
    return support, coef, intercepts
