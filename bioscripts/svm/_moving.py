"""Gradient descent on a reduced set's centres and, for wide rows, on the projection that its kernel sees."""

from dataclasses import dataclass

import numpy as np

from .kernels import Basis, Kernel, Matrix, Projection, single
from .progress import Progress
from .resources import run_parallel

__all__ = ["Mover", "first_projection", "shortfall"]

BATCH_ROWS, BATCH_PARTS = 1024, 2
CENTRE_RATE, WEIGHT_RATE = 0.05, 0.03
PROJECTION_RATE, PROJECTION_DECAY = 0.07, 6.0  # the decay is for an epoch
PROJECTION_SAMPLE = 8192


def shortfall(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Minus half the slope of the squared hinge loss. A target of 0 leaves its row out."""
    return np.maximum(1 - targets * outputs, 0) * targets


class _Adam:
    """Kingma and Ba's step for one array, which it changes in place."""

    def __init__(self, values: np.ndarray, rate: float | np.ndarray, decay: float = 0.0) -> None:
        self.values, self.rate, self.decay, self.steps = values, rate, decay, 0
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def ascend(self, slope: np.ndarray, pace: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.01 * (slope * slope - self.square)
        rate = pace * self.rate * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        if self.decay:
            self.values *= 1 - pace * self.decay
        self.values += rate * self.mean / (np.sqrt(self.square) + 1e-12)


def first_projection(X: Matrix, rank: int, random: np.random.Generator) -> tuple[Projection, np.ndarray]:
    """The principal axes of a sample in standard units, scaled to a mean variance of 1; and each column's spread."""
    from sklearn.utils.extmath import randomized_svd

    sample = single(X[random.choice(X.shape[0], min(X.shape[0], PROJECTION_SAMPLE), replace=False)])
    origin, spread = sample.mean(axis=0), sample.std(axis=0)
    spread = np.maximum(spread, 0.1 * spread.mean() + 1e-12)[:, None]
    sample -= origin
    sample /= spread.T
    _, sizes, axes = randomized_svd(sample, min(rank, *sample.shape), n_iter=2, random_state=0)
    scale = np.sqrt(np.square(sizes).mean() / len(sample)) + 1e-12
    return Projection(origin, np.ascontiguousarray(axes.T / (spread * scale), np.float32)), spread


@dataclass(frozen=True, eq=False)
class Mover:
    """Changes `centres`, and the matrix of `projection`, in place. `spread` is that of the columns it reads."""

    gamma: float
    centres: np.ndarray
    projection: Projection | None = None
    spread: np.ndarray | None = None

    def _basis(self) -> Basis:
        return Basis(Kernel("rbf", self.gamma), self.centres, np.float32, self.centres.mean(axis=0))

    def _read(self, X: Matrix, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, and the same as the kernel sees them."""
        batch = single(X[rows])
        return batch, self.projection(batch) if self.projection else batch

    def run(
        self, X: Matrix, targets: np.ndarray, epochs: int, random: np.random.Generator, threads: int, progress: Progress
    ) -> None:
        centres, projection = self.centres, self.projection
        # In units of the kernel's width and height, one learning rate suits any data.
        level = self._basis().values(self._read(X, random.integers(X.shape[0], size=BATCH_ROWS))[1])
        mean, spread = level.mean(axis=0), max(float(level.std()), 1e-6) * len(centres) ** 0.5
        weights = np.zeros((len(centres), targets.shape[1]), np.float32)
        bias = targets.mean(axis=0, dtype=np.float32)
        width = (self.gamma * centres.shape[1]) ** -0.5
        optimisers = [
            _Adam(centres, CENTRE_RATE * width),
            _Adam(weights, WEIGHT_RATE / spread),
            _Adam(bias, WEIGHT_RATE),
        ]
        batches = max(1, X.shape[0] // BATCH_ROWS)
        if projection and self.spread is not None:
            rate = PROJECTION_RATE * width / (self.spread * X.shape[1] ** 0.5)
            optimisers.append(_Adam(projection.matrix, rate, min(PROJECTION_DECAY / batches, 0.02)))

        def slopes(rows: np.ndarray) -> list[np.ndarray]:
            batch, seen = self._read(X, rows)
            values = basis.values(seen)
            error = shortfall(values @ weights + (bias - mean @ weights), targets[rows])
            pull = error @ weights.T
            pull *= values
            total = error.sum(axis=0)
            found = [
                pull.T @ seen - pull.sum(axis=0)[:, None] * centres,
                values.T @ error - np.outer(mean, total),
                total,
            ]
            if projection:
                push = pull @ centres - pull.sum(axis=1)[:, None] * seen
                found.append(batch.T @ push - np.outer(projection.origin, push.sum(axis=0)))
            return found

        for epoch in range(epochs):
            progress.report(f"moving centres, epoch {epoch + 1} of {epochs}")
            for index, rows in enumerate(np.array_split(random.permutation(X.shape[0]), batches)):
                basis = self._basis()
                parts = run_parallel(slopes, np.array_split(rows, BATCH_PARTS), threads)
                pace = 1 - (epoch + index / batches) / epochs
                for optimiser, slope in zip(optimisers, zip(*parts, strict=True), strict=True):
                    optimiser.ascend(sum(slope[1:], slope[0]), pace)
            progress.advance()
