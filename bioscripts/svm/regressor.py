"""Epsilon-support vector regression."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.utils._param_validation import Interval

from .base import KernelEstimator, Sample
from .kernels import Matrix
from .problems import Problem, Solution, regression

__all__ = ["SVR"]


class SVR(RegressorMixin, KernelEstimator):
    """A regressor with the arguments, defaults and answers of scikit-learn's ``SVR``.

    `shrinking`, `cache_size`, `n_jobs` and `memory_mb` are as in `SVC`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **KernelEstimator._parameter_constraints,
        "epsilon": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        memory_mb: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.memory_mb = memory_mb

    def _problems(self, sample: Sample, costs: np.ndarray) -> Iterator[Problem]:
        used = costs > 0
        yield regression(sample.rows[used], sample.y[used], costs[used], float(self.epsilon))

    def _describe(self, X: Matrix, sample: Sample, solutions: list[Solution]) -> None:
        (solution,) = solutions
        self._set_support(X, solution.support)
        self.n_support_ = np.array([len(solution.support)], np.int32)
        self.n_iter_ = solution.iterations
        self.dual_coef_ = sparse.csr_matrix(solution.coef[None]) if sparse.issparse(X) else solution.coef[None]

    def predict(self, X: Matrix) -> np.ndarray:
        return self._outputs(X)[:, 0]
