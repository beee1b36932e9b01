"""The reduced-set solver: a linear SVM on the kernel values of a few learned centres.

Time is linear in the rows, which are read in blocks, and the model is as small as its centres.
Its answers approximate the exact solver's, so it runs only when asked for by name.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from ._moving import Mover, first_projection, shortfall
from .kernels import Basis, Kernel, KernelMachine, Matrix, Projection, dense, spans
from .progress import Progress
from .resources import Resources, run_parallel

__all__ = ["ReducedSet"]

BLOCK_ROWS = 2048
SAMPLE_PER_CENTRE, CLUSTER_ROUNDS = 30, 3
FEWEST_MEMBERS = 3  # so that no centre is a copy of anyone's row
JITTER = 1e-6
MOST_STEPS, LOSS_TOLERANCE = 300, 1e-5
PROJECTED_TOLERANCE = 1e-3  # the projection has already fitted these rows, so more steps only overfit


class _Rows:
    """Some rows of a matrix, without the memory that a copy would take."""

    def __init__(self, X: Matrix, rows: np.ndarray) -> None:
        self.X, self.rows, self.shape = X, rows, (len(rows), X.shape[1])

    def __getitem__(self, chosen: slice | np.ndarray) -> Matrix:
        return self.X[self.rows[chosen]]


@dataclass(frozen=True)
class ReducedSet:
    """Settings for RBF SVMs with squared hinge loss on at most `centres` shared centres.

    The centres start as cluster means. `epochs` passes of gradient descent then move them to where they
    lower the loss, and last the weights are solved to the optimum for those centres. With a `rank`, the kernel
    measures distance after a linear map to that many values, and the descent learns the map too.
    """

    C: float
    gamma: float
    centres: int
    epochs: int = 0
    seed: int = 0
    rank: int = 0

    def fit(
        self, X: Matrix, targets: np.ndarray, resources: Resources, rows: np.ndarray | None = None
    ) -> KernelMachine:
        """One SVM for each column of `targets`, which holds +1, -1, or 0 for a row that takes no part.

        `X` is only ever read in blocks, so it may be sparse or mapped from disk. `rows` limits the training rows.
        """
        if rows is not None:
            X, targets = _Rows(X, rows), targets[rows]
        random, threads = np.random.default_rng(self.seed), resources.thread_count()
        with Progress(None, "pass") as progress:
            projection, spread = first_projection(X, self.rank, random) if self.rank else (None, None)
            centres = self._cluster(X, projection, random, threads)
            if self.epochs:
                Mover(self.gamma, centres, projection, spread).run(X, targets, self.epochs, random, threads, progress)
            if projection:
                projection = projection.rounded()
                X = np.vstack(run_parallel(lambda span: projection(X[span]), spans(X.shape[0]), threads))
            coef, intercept = self._solve(centres, X, targets, resources, progress)
        return KernelMachine(Kernel("rbf", self.gamma), centres, coef, intercept, projection=projection)

    def _basis(self, centres: np.ndarray) -> Basis:
        return Basis(Kernel("rbf", self.gamma), centres, np.float32, centres.mean(axis=0))

    def _cluster(
        self, X: Matrix, projection: Projection | None, random: np.random.Generator, threads: int
    ) -> np.ndarray:
        count = max(1, min(self.centres, X.shape[0] // (2 * FEWEST_MEMBERS)))
        chosen = random.choice(X.shape[0], min(X.shape[0], SAMPLE_PER_CENTRE * count), replace=False)
        sample = projection(X[chosen]) if projection else dense(X[chosen]).astype(np.float32)
        centres = sample[:count].copy()
        for _ in range(CLUSTER_ROUNDS):
            nearest = _nearest(sample, centres, threads)
            sums = np.zeros_like(centres)
            np.add.at(sums, nearest, sample)
            members = np.bincount(nearest, minlength=count)
            centres = sums / np.maximum(members, 1).astype(np.float32)[:, None]
            lonely = members < FEWEST_MEMBERS
            centres[lonely] = sample[random.integers(len(sample), size=(lonely.sum(), FEWEST_MEMBERS))].mean(axis=1)
        return centres

    def _solve(
        self, centres: np.ndarray, X: Matrix, targets: np.ndarray, resources: Resources, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """Minimise ``w'Kw / 2 + C * sum(hinge^2)`` by L-BFGS, where the least-squares Hessian is the identity."""
        threads, blocks = resources.thread_count(), spans(X.shape[0], BLOCK_ROWS)
        features, mean = self._features(centres, X, blocks, resources.budget_bytes())
        # A fixed number of partial sums keeps the result the same on any number of threads.
        lanes = [range(first, len(blocks), 8) for first in range(min(8, len(blocks)))]

        def summed(term: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
            def add_lane(lane: range) -> np.ndarray:
                return sum((term(features(index), targets[blocks[index]]) for index in lane), np.zeros(1))

            progress.report("solving for the weights")
            progress.advance()
            return np.sum(run_parallel(add_lane, lanes, threads), axis=0)

        size = len(centres) + 1
        penalty = np.zeros((size, size))
        exact = Basis(Kernel("rbf", self.gamma), centres, np.float64, centres.mean(axis=0, dtype=np.float64))
        penalty[:-1, :-1] = exact.values(centres) / (2 * self.C)
        hessian = summed(lambda values, _: (double := values.astype(np.float64)).T @ double)
        # The jitter tames directions in which the centres differ by little more than rounding.
        penalty[range(size - 1), range(size - 1)] += JITTER * (np.trace(hessian[:-1, :-1]) / size + 1)
        factor = linalg.cholesky(hessian + penalty, lower=True)

        def weights_of(point: np.ndarray) -> np.ndarray:
            return linalg.solve_triangular(factor, point.reshape(size, -1), trans="T", lower=True, check_finite=False)

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights = weights_of(point)
            single = weights.astype(np.float32)

            def slope_and_loss(values: np.ndarray, target: np.ndarray) -> np.ndarray:
                error = shortfall(values @ single, target)
                return np.vstack([(error.T @ values).T, np.square(error).sum(axis=0)])

            total, shrinkage = summed(slope_and_loss), penalty @ weights
            slope = linalg.solve_triangular(factor, shrinkage - total[:-1], lower=True, check_finite=False)
            return (total[-1].sum() + (weights * shrinkage).sum()) / 2, slope.ravel()

        least_squares = linalg.solve_triangular(factor, summed(lambda values, target: values.T @ target), lower=True)
        options = {"maxiter": MOST_STEPS, "ftol": PROJECTED_TOLERANCE if self.rank else LOSS_TOLERANCE, "maxcor": 20}
        result = minimize(objective, least_squares.ravel(), jac=True, method="L-BFGS-B", options=options)
        if result.nit >= MOST_STEPS:
            warnings.warn("The reduced-set SVM did not converge. Lower C.", ConvergenceWarning, stacklevel=2)
        weights = weights_of(result.x)
        return weights[:-1], weights[-1] - mean @ weights[:-1]

    def _features(
        self, centres: np.ndarray, X: Matrix, blocks: list[slice], budget_bytes: int
    ) -> tuple[Callable[[int], np.ndarray], np.ndarray]:
        """A reader of each block's kernel values, less their typical value, and a last column of ones."""
        basis = self._basis(centres)
        mean = basis.values(X[np.arange(0, X.shape[0], len(blocks))]).mean(axis=0)
        kept: dict[int, np.ndarray] = {}
        most_kept = 0.7 * budget_bytes / (4 * BLOCK_ROWS * (len(centres) + 1))

        def features(index: int) -> np.ndarray:
            if index in kept:
                return kept[index]
            values = basis.values(X[blocks[index]])
            centred = np.ones((len(values), len(centres) + 1), np.float32)
            np.subtract(values, mean, out=centred[:, :-1])
            if index + 1 <= most_kept:
                kept[index] = centred
            return centred

        return features, mean


def _nearest(rows: np.ndarray, centres: np.ndarray, threads: int) -> np.ndarray:
    origin = centres.mean(axis=0)
    centred = centres - origin
    half_norms = np.square(centred).sum(axis=1) / 2

    def closest(span: slice) -> np.ndarray:
        return ((rows[span] - origin) @ centred.T - half_norms).argmax(axis=1)

    return np.concatenate(run_parallel(closest, spans(len(rows)), threads))
