"""SVM-Cabins as a scikit-learn regressor."""

import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions

from ..svm.base import KernelEstimator, Sample
from ..svm.kernels import Matrix
from ..svm.problems import Problem, Solution, classification
from .coding import DECODERS, decode, decode_continuous, encode

__all__ = ["CabinRegressor"]


class CabinRegressor(RegressorMixin, KernelEstimator):
    """Regression of a value between 0 and 100 by 13 binary SVMs on one kernel.

    Kernel and solver parameters are those of `SVC`. The defaults of `C` and `gamma` suit profile windows.

    Parameters
    ----------
    decoder : {"pattern", "continuous"}, default="pattern"
        The paper's decoder, or the one that uses the size of the decision values too.

    Attributes
    ----------
    mean_ : float
        The mean training value, which an irregular pattern gets. To fall back on anything else, such as
        the mean of each residue type, pass ``cabin_outputs(X) > 0`` to `decode`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **KernelEstimator._parameter_constraints,
        "decoder": [StrOptions(set(DECODERS))],
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        gamma: float | str = 0.1,
        decoder: str = "pattern",
        kernel: Any = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = -1,
        verbose: bool = False,
        n_jobs: int | None = None,
        memory_mb: float | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.decoder = decoder
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.memory_mb = memory_mb

    def cabin_outputs(self, X: Matrix) -> np.ndarray:
        """The decision values, shape (rows, 13): positive inside a cabin."""
        return self._outputs(X)

    def _costs(self, sample: Sample) -> np.ndarray:
        low, high = min(float(sample.y.min()), 0.0), max(float(sample.y.max()), 100.0)
        if (low, high) != (0, 100):
            warnings.warn(f"y is not within 0 to 100, so the cabins span {low:g} to {high:g}.", stacklevel=2)
        self._low, self._unit = low, (high - low) / 100
        self.mean_ = float(np.average(sample.y, weights=sample.weights))
        return super()._costs(sample)

    def _problems(self, sample: Sample, costs: np.ndarray) -> Iterator[Problem]:
        used = costs > 0
        for inside in encode(np.minimum((sample.y[used] - self._low) / self._unit, 100)).T:
            yield classification(sample.rows[used], inside, costs[used])

    def _describe(self, X: Matrix, sample: Sample, solutions: list[Solution]) -> None:
        self.n_iter_ = sum(solution.iterations for solution in solutions)

    def predict(self, X: Matrix) -> np.ndarray:
        outputs = self._outputs(X)
        if self.decoder == "continuous":
            return self._low + self._unit * decode_continuous(outputs)
        return self._low + self._unit * decode(outputs > 0, (self.mean_ - self._low) / self._unit)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on values that span only the first cabin
        return tags
