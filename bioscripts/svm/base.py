"""What all exact estimators share: input checks, fitting, and many fits on one kernel."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .kernels import Kernel, KernelMachine, Matrix, dense, spans
from .problems import Problem, Solution, Split
from .resources import Resources
from .solver import SharedKernel

__all__ = ["KernelEstimator", "Sample"]

POSITIVE = Interval(Real, 0, None, closed="neither")
KERNEL_NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")


@dataclass(frozen=True, eq=False)
class Sample:
    """The training rows of one fit, ascending, with their labels and weights."""

    rows: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Sample":
        # A row that is listed twice counts twice, which is what doubling its weight does.
        rows, repeats = np.unique(rows, return_counts=True)
        return cls(rows, y[rows], np.maximum(weights[rows], 0) * repeats)


def _variance(X: Matrix, sample: Sample) -> float:
    """Of all values in the sample's rows, without copying them all."""
    if sparse.issparse(X):
        part = X[sample.rows]
        return float(part.multiply(part).mean() - part.mean() ** 2)
    blocks = spans(len(sample.rows), 4096)
    size = len(sample.rows) * X.shape[1]
    mean = sum(X[sample.rows[span]].sum(dtype=np.float64) for span in blocks) / size
    return float(sum(np.square(X[sample.rows[span]] - mean).sum() for span in blocks) / size)


class KernelEstimator(BaseEstimator):
    """A subclass says which dual problems to solve, and what their outputs mean."""

    C: float
    kernel: Any
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    max_iter: int
    verbose: bool
    n_jobs: int | None
    memory_mb: float | None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [POSITIVE],
        "kernel": [StrOptions(set(KERNEL_NAMES)), callable],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "gamma": [StrOptions({"scale", "auto"}), Interval(Real, 0, None, closed="left")],
        "coef0": [Real],
        "tol": [POSITIVE],
        "max_iter": [Interval(Integral, -1, None, closed="left")],
        "n_jobs": [Integral, None],
        "memory_mb": [POSITIVE, None],
    }

    def _costs(self, sample: Sample) -> np.ndarray:
        """Learn what the labels alone decide, and return each row's C."""
        return self.C * sample.weights

    def _problems(self, sample: Sample, costs: np.ndarray) -> Iterator[Problem]:
        raise NotImplementedError

    def _calibrate(self, shared: SharedKernel, sample: Sample, costs: np.ndarray) -> None:
        """Learn whatever needs further fits on the kernel."""

    def _describe(self, X: Matrix, sample: Sample, solutions: list[Solution]) -> None:
        """Set the fitted attributes that only users read."""

    def _predict(self, outputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        """Fit on `X` of shape (rows, features), or (rows, rows) for a precomputed kernel."""
        X, y, weights = self._checked(X, y, sample_weight)
        sample = Sample(np.arange(len(y)), y, np.maximum(weights, 0))
        self._training_rows = X if callable(self.kernel) else None
        shared, (solutions,) = _solve(X, self._kernel(X, sample), [(self, sample)])
        self.machine_: KernelMachine = shared.machine(solutions)
        self.n_iter_: Any = np.array([solution.iterations for solution in solutions])
        self.fit_status_ = int(not all(solution.converged for solution in solutions))
        self.shape_fit_ = X.shape
        self._describe(X, sample, solutions)
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        return self._predict(self._outputs(X))

    def predict_held_out(
        self,
        X: Matrix,
        y: Any,
        splits: Sequence[Split],
        method: str = "predict",
        sample_weight: Any = None,
        candidates: Sequence[Mapping[str, Any]] = ({},),
    ) -> Iterator[tuple[int, int, "KernelEstimator", np.ndarray]]:
        """Train on each split with each candidate's parameters, and apply `method` to the split's test rows.

        Yields the candidate's number, the split's number, the estimator with its `classes_`, and the result.
        Fits with equal kernel parameters share one kernel. ``gamma="scale"`` depends on the training rows,
        so it gives each split its own. This estimator stays unfitted.
        """
        X, y, weights = clone(self)._checked(X, y, sample_weight)
        samples = [Sample.of(train, y, weights) for train, _ in splits]
        groups = defaultdict(list)
        for candidate, parameters in enumerate(candidates):
            template = clone(self).set_params(**parameters)
            template._validate_params()
            getattr(template, method)  # fail before any work if it has no such method
            for split, sample in enumerate(samples):
                key = template._kernel(X, sample), template.kernel, template.tol, template.max_iter
                groups[key].append((candidate, split, clone(template)))
        for (kernel, *_), members in groups.items():
            shared, solved = _solve(X, kernel, [(fit, samples[split]) for _, split, fit in members])
            for (candidate, split, fit), solutions in zip(members, solved, strict=True):
                outputs = shared.outputs(solutions, np.asarray(splits[split][1]))
                yield candidate, split, fit, getattr(fit, f"_{method}")(outputs)
            del shared  # or two kernels would be held at once

    def _checked(self, X: Matrix, y: Any, sample_weight: Any) -> tuple[Matrix, np.ndarray, np.ndarray]:
        self._validate_params()
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32], y_numeric=not is_classifier(self)
        )
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"Precomputed matrix must be a square matrix. Input is a {X.shape} matrix.")
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64)
        if not (weights > 0).any():
            raise ValueError("Every sample weight is zero or negative: at least one must be positive.")
        return X, y, weights

    def _kernel(self, X: Matrix, sample: Sample) -> Kernel:
        if callable(self.kernel) or self.kernel == "precomputed":
            return Kernel("precomputed")
        if self.kernel == "linear":
            return Kernel("linear")
        if self.gamma == "scale":
            variance = _variance(X, sample)
            gamma = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        else:
            gamma = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))

    def _outputs(self, X: Matrix) -> np.ndarray:
        check_is_fitted(self, "machine_")
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=False)
        if callable(self.kernel):
            X = self.kernel(X, self._training_rows)
        return self.machine_.outputs(X, Resources(self.n_jobs).thread_count())

    def _set_support(self, X: Matrix, support: np.ndarray) -> None:
        self.support_ = support.astype(np.int32)
        is_precomputed = self.machine_.kernel.name == "precomputed"
        self.support_vectors_ = np.empty((0, 0)) if is_precomputed else X[support].astype(np.float64, copy=False)
        self.intercept_ = self.machine_.intercept

    @property
    def coef_(self) -> np.ndarray:
        """Feature weights, shape (SVMs, features). Linear kernel only."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        return dense(self.machine_.coef.T @ self.machine_.centres)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _solve(
    X: Matrix, kernel: Kernel, fits: Sequence[tuple[KernelEstimator, Sample]]
) -> tuple[SharedKernel, list[list[Solution]]]:
    """Solve the problems of several fits on one kernel."""
    first = fits[0][0]
    costs = [estimator._costs(sample) for estimator, sample in fits]
    shared = SharedKernel(
        dense(first.kernel(X, X)) if callable(first.kernel) else X,
        kernel,
        max(cost.max() for cost in costs),
        Resources(first.n_jobs, first.memory_mb),
        first.tol,
        first.max_iter,
        bool(first.verbose),
    )
    counts = [0] * len(fits)

    def problems() -> Iterator[Problem]:
        for index, (estimator, sample) in enumerate(fits):
            for problem in estimator._problems(sample, costs[index]):
                counts[index] += 1
                yield problem

    solutions = iter(shared.solve(problems()))
    for (estimator, sample), cost in zip(fits, costs, strict=True):
        estimator._calibrate(shared, sample, cost)
    return shared, [list(islice(solutions, count)) for count in counts]
