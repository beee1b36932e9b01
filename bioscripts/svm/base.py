"""What all exact estimators share: input checks, fitting, and many fits on one kernel."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .kernels import Kernel, KernelMachine, Matrix, dense, spans
from .problems import Problem, Solution, Split
from .resources import Resources
from .solver import SharedKernel

__all__ = ["POSITIVE", "Fold", "KernelEstimator", "Sample", "resolve_gamma"]

POSITIVE = Interval(Real, 0, None, closed="neither")
KERNEL_NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")
HARD_MARGIN = 1e15  # stands for an infinite C
ROWS_AT_ONCE = 4_000_000  # summed over the fits whose training rows are held together
FEWEST_LEAVE_ONE_OUT_SPLITS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """The training rows of one fit, ascending, with their labels and weights."""

    rows: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    repeats: np.ndarray | int = 1

    @classmethod
    def of(cls, rows: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Sample":
        # A row that is listed twice counts twice, which is what doubling its weight does.
        repeats = np.bincount(rows, minlength=len(y))
        rows = np.flatnonzero(repeats)
        return cls(rows, y[rows], weights[rows] * repeats[rows], repeats[rows])


class Fold(NamedTuple):
    """A candidate trained on a split. Whatever rows `estimator` is given, it answers for the split's test rows."""

    candidate: int
    split: int
    estimator: Any


def resolve_gamma(gamma: float | str, X: Matrix, rows: np.ndarray) -> float:
    """scikit-learn's ``"scale"`` and ``"auto"`` for the training rows, which are read in blocks."""
    if gamma != "scale":
        return 1 / X.shape[1] if gamma == "auto" else float(gamma)
    if sparse.issparse(X):
        variance = X[rows].multiply(X[rows]).mean() - X[rows].mean() ** 2
    else:
        blocks, size = spans(len(rows), 4096), len(rows) * X.shape[1]
        mean = sum(X[rows[span]].sum(dtype=np.float64) for span in blocks) / size
        variance = sum(np.square(X[rows[span]] - mean).sum() for span in blocks) / size
    return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0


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

    _test_outputs: np.ndarray | None = None  # set on the estimator of a `Fold`
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [Interval(Real, 0, np.inf, closed="right")],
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
        return min(self.C, HARD_MARGIN) * sample.weights

    def _problems(self, sample: Sample, costs: np.ndarray) -> Iterator[Problem]:
        raise NotImplementedError

    def _calibrate(self, shared: SharedKernel, sample: Sample, costs: np.ndarray) -> None:
        """Learn whatever needs further fits on the kernel."""

    def _describe(self, X: Matrix, sample: Sample, solutions: list[Solution]) -> None:
        """Set the fitted attributes that only users read."""

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        """Fit on `X` of shape (rows, features), or (rows, rows) for a precomputed kernel."""
        X, y, weights = self._checked(X, y, sample_weight)
        sample = Sample(np.arange(len(y)), y, weights)
        costs = self._costs(sample)
        self._training_rows = X if callable(self.kernel) else None
        shared = self._shared_kernel(X, self._kernel(X, sample.rows), costs.max())
        solutions = shared.solve(self._problems(sample, costs))
        self._calibrate(shared, sample, costs)
        self.machine_: KernelMachine = shared.machine(solutions)
        self.n_iter_: Any = np.array([solution.iterations for solution in solutions])
        self.fit_status_ = int(not all(solution.converged for solution in solutions))
        self.shape_fit_ = getattr(X, "shape", y.shape)
        self._describe(X, sample, solutions)
        return self

    def fit_folds(
        self,
        X: Matrix,
        y: Any,
        splits: Sequence[Split],
        candidates: Sequence[Mapping[str, Any]] = ({},),
        sample_weight: Any = None,
    ) -> Iterator[Fold]:
        """Train a copy on each split with each candidate's parameters, in no fixed order.

        Fits with equal kernel parameters share one kernel. ``gamma="scale"`` depends on the training rows,
        so it gives each split its own.
        """
        checked = clone(self)
        X, y, weights = checked._checked(X, y, sample_weight)
        groups = defaultdict(list)
        for candidate, parameters in enumerate(candidates):
            template = copy(checked).set_params(**parameters)
            template._validate_params()
            for split, (train, _) in enumerate(splits):
                key = template._kernel(X, train), template.kernel, template.tol, template.max_iter
                groups[key].append(Fold(candidate, split, template))
        for (kernel, *_), folds in groups.items():
            yield from _fit_on_one_kernel(X, Sample(np.arange(len(y)), y, weights), splits, kernel, folds)

    def _checked(self, X: Matrix, y: Any, sample_weight: Any) -> tuple[Matrix, np.ndarray, np.ndarray]:
        self._validate_params()
        is_numeric = not is_classifier(self)
        if callable(self.kernel):  # it alone knows what a row is: a string, for example
            check_consistent_length(X, y := validate_data(self, y=y, y_numeric=is_numeric))
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32], y_numeric=is_numeric)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"Precomputed matrix must be a square matrix. Input is a {X.shape} matrix.")
        if sample_weight is None:
            return X, y, np.ones(len(y))
        weights = np.maximum(_check_sample_weight(sample_weight, X, dtype=np.float64), 0)
        if not weights.any():
            raise ValueError("Every sample weight is zero or negative: at least one must be positive.")
        return X, y, weights

    def _kernel(self, X: Matrix, rows: np.ndarray) -> Kernel:
        if callable(self.kernel) or self.kernel == "precomputed":
            return Kernel("precomputed")
        if self.kernel == "linear":
            return Kernel("linear")
        return Kernel(self.kernel, resolve_gamma(self.gamma, X, rows), int(self.degree), float(self.coef0))

    def _shared_kernel(self, X: Matrix, kernel: Kernel, largest_cost: float) -> SharedKernel:
        X = dense(self.kernel(X, X)) if callable(self.kernel) else X
        resources = Resources(self.n_jobs, self.memory_mb)
        return SharedKernel(X, kernel, largest_cost, resources, self.tol, self.max_iter, bool(self.verbose))

    def _outputs(self, X: Matrix) -> np.ndarray:
        if self._test_outputs is not None:
            return self._test_outputs
        check_is_fitted(self, "machine_")
        if callable(self.kernel):
            X = dense(self.kernel(X, self._training_rows))
        else:
            X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=False)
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


class _Fit:
    """A fresh copy of an estimator, with its training rows."""

    def __init__(self, template: KernelEstimator, sample: Sample) -> None:
        self.estimator, self.sample = copy(template), sample
        self.costs = self.estimator._costs(sample)
        self.count = 0

    def problems(self, starts: Sequence[Solution] = ()) -> Iterator[Problem]:
        for problem in self.estimator._problems(self.sample, self.costs):
            yield replace(problem, start=starts[self.count]) if starts else problem
            self.count += 1

    def is_part_of(self, whole: "_Fit") -> bool:
        """Whether its problems are the whole's, less some rows."""
        own, all_classes = (getattr(fit.estimator, "classes_", ()) for fit in (self, whole))
        return np.array_equal(own, all_classes) and np.array_equal(self.costs, whole.costs[self.sample.rows])


def _fit_on_one_kernel(
    X: Matrix, everything: Sample, splits: Sequence[Split], kernel: Kernel, folds: list[Fold]
) -> Iterator[Fold]:
    wholes = {candidate: _Fit(template, everything) for candidate, template in {f[0]: f[2] for f in folds}.items()}
    shared = folds[0].estimator._shared_kernel(X, kernel, max(whole.costs.max() for whole in wholes.values()))
    # Without one row, the solution is the same unless that row is a support vector, and close to it if it is.
    is_leave_one_out = len(folds) >= FEWEST_LEAVE_ONE_OUT_SPLITS * len(wholes) and all(
        len(splits[fold.split][0]) == len(everything.rows) - 1 for fold in folds
    )
    starts = {candidate: shared.solve(whole.problems()) for candidate, whole in wholes.items() if is_leave_one_out}
    for span in spans(len(folds), max(shared.threads, ROWS_AT_ONCE // len(everything.rows))):
        some = folds[span]
        fits = [
            _Fit(fold.estimator, Sample.of(splits[fold.split][0], everything.y, everything.weights)) for fold in some
        ]
        problems = (
            problem
            for (candidate, _, _), fit in zip(some, fits, strict=True)
            for problem in fit.problems(starts[candidate] if starts and fit.is_part_of(wholes[candidate]) else ())
        )
        solutions = iter(shared.solve(problems))
        for fold, fit in zip(some, fits, strict=True):
            fit.estimator._calibrate(shared, fit.sample, fit.costs)
            fit.estimator._test_outputs = shared.outputs(list(islice(solutions, fit.count)), splits[fold.split][1])
            yield fold._replace(estimator=fit.estimator)
