"""Kernel values, a tile at a time, and the weighted sums of them that are an SVM's outputs.

Only NumPy is imported here, because predicting must start fast. Rows may be SciPy CSR matrices.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .resources import run_parallel

__all__ = [
    "TILE",
    "Basis",
    "Kernel",
    "KernelMachine",
    "Matrix",
    "Projection",
    "dense",
    "single",
    "spans",
    "squared_norms",
]

Matrix = Any  # a NumPy array or a SciPy sparse matrix

TILE = 512  # a tile of this side stays in a core's own cache
FAR = 1e6  # gamma times a squared distance
FLOAT32_ROUNDING = 2.0**-24
# Single precision serves a large model while rounding moves it by less than this.
PREDICTION_NOISE = 2e-4


def spans(count: int, size: int = TILE) -> list[slice]:
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def single(matrix: Matrix) -> np.ndarray:
    """Dense, in single precision. Moving the bits of finite halves is twelve times as fast as NumPy's cast."""
    if matrix.dtype != np.float16:
        return dense(matrix).astype(np.float32, copy=False)
    bits = matrix.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000  # the copies of the sign
    values = bits.view(np.float32)
    values *= 2.0**112  # the difference of the exponents' biases
    return values


def squared_norms(rows: Matrix) -> np.ndarray:
    if isinstance(rows, np.ndarray):
        return np.einsum("ij,ij->i", rows, rows)
    return np.asarray(rows.multiply(rows).sum(axis=1)).ravel()


@dataclass(frozen=True)
class Kernel:
    """One of LIBSVM's kernels: ``linear``, ``poly``, ``rbf``, ``sigmoid`` or ``precomputed``."""

    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def float32_noise(self, squared_radius: float) -> float:
        """Typical error of one value in single precision, for rows this far from their mean."""
        if self.name != "rbf":
            return np.inf
        return FLOAT32_ROUNDING * (1 + 2 * self.gamma * squared_radius)


def origin_and_squared_radius(rows: Matrix) -> tuple[np.ndarray | None, float]:
    """The mean row, and the largest squared distance from it. Sparse rows keep zero as their origin."""
    if not isinstance(rows, np.ndarray):
        return None, float(squared_norms(rows.astype(np.float64)).max(initial=0))
    origin = rows.mean(axis=0, dtype=np.float64) if len(rows) else np.zeros(rows.shape[1])
    return origin, max((squared_norms(rows[span] - origin).max() for span in spans(len(rows))), default=0.0)


class Basis:
    """Centres laid out so that a tile of kernel values costs one matrix product.

    For a precomputed kernel, `centres` holds the column numbers of the centres.
    """

    def __init__(self, kernel: Kernel, centres: Matrix, dtype: type, origin: np.ndarray | None) -> None:
        self.kernel, self.dtype, self.origin = kernel, dtype, origin
        self.spans = spans(centres.shape[0])
        self._is_dense = isinstance(centres, np.ndarray)
        # Expanding |x - c|^2 loses all precision where rows lie very many kernel widths from their mean.
        self._is_direct = (
            self._is_dense
            and kernel.name == "rbf"
            and dtype is np.float64
            and any(kernel.gamma * squared_norms(centres[span] - origin).max() > FAR for span in self.spans)
        )
        self._columns = [self._as_columns(centres[span]) for span in self.spans]

    def _as_columns(self, centres: Matrix) -> Any:
        if self.kernel.name == "precomputed" or self._is_direct:
            return centres
        if not self._is_dense:
            return centres.astype(self.dtype).T.tocsr(), self._log_weights(centres)
        columns = self.prepare(centres)
        if self.kernel.name == "rbf":
            columns[:, -2:] = columns[:, :-3:-1].copy()
        return columns.T

    def _log_weights(self, rows: Matrix) -> np.ndarray:
        return (-self.kernel.gamma * squared_norms(rows.astype(np.float64))).astype(self.dtype)

    def prepare(self, rows: Matrix) -> Any:
        """Lay out a block of rows for `tile`."""
        if self.kernel.name == "precomputed":
            return dense(rows)
        if not self._is_dense:
            return rows.astype(self.dtype), self._log_weights(rows)
        if self.kernel.name != "rbf" or self._is_direct:
            return np.ascontiguousarray(dense(rows), self.dtype)
        # Two more columns make the product itself -gamma |x - c|^2. Centring keeps its terms small.
        prepared = np.ones((rows.shape[0], rows.shape[1] + 2), self.dtype)
        scaled = dense(rows) - self.origin
        scaled *= np.sqrt(2 * self.kernel.gamma)
        norms = squared_norms(scaled)
        scaled[norms > FAR**3] = 0  # its kernel values are 0 anyway, and it would overflow
        prepared[:, :-2], prepared[:, -2] = scaled, -0.5 * np.minimum(norms, FAR**3)
        return prepared

    def tile(self, prepared: Any, index: int) -> np.ndarray:
        """Kernel values between prepared rows and the centres in ``spans[index]``."""
        kernel, columns = self.kernel, self._columns[index]
        if kernel.name == "precomputed":
            return np.ascontiguousarray(prepared[:, columns], self.dtype)
        if self._is_direct:
            from scipy.spatial.distance import cdist

            values = -kernel.gamma * cdist(prepared, columns, "sqeuclidean")
        elif self._is_dense:
            values = prepared @ columns
        else:
            values = np.ascontiguousarray(dense(prepared[0] @ columns[0]))
            if kernel.name == "rbf":
                values *= 2 * kernel.gamma
                values += prepared[1][:, None]
                values += columns[1]
                np.minimum(values, 0, out=values)
        if kernel.name == "rbf":
            return np.exp(values, out=values)
        if kernel.name == "linear":
            return values
        values *= kernel.gamma
        values += kernel.coef0
        return np.tanh(values, out=values) if kernel.name == "sigmoid" else _power(values, kernel.degree)

    def values(self, rows: Matrix) -> np.ndarray:
        """Kernel values between a block of rows and every centre."""
        prepared = self.prepare(rows)
        return np.hstack([self.tile(prepared, index) for index in range(len(self.spans))])


def _power(values: np.ndarray, degree: int) -> np.ndarray:
    # np.power calls pow() for each element, which is tens of times slower.
    result = np.ones_like(values)
    for _ in range(degree):
        result *= values
    return result


@dataclass(frozen=True, eq=False)
class Projection:
    """The linear map ``(rows - origin) @ matrix``."""

    origin: np.ndarray
    matrix: np.ndarray

    def __call__(self, rows: Matrix) -> np.ndarray:
        return single(rows) @ self.matrix - self.origin @ self.matrix

    def rounded(self) -> "Projection":
        """With values that half precision holds, so that a model file can be half the size."""
        return Projection(self.origin, self.matrix.astype(np.float16).astype(np.float32))


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Trained SVMs on shared centres: ``outputs = K(X, centres) @ coef + intercept``."""

    kernel: Kernel
    centres: Matrix
    coef: Matrix  # (centres, outputs)
    intercept: np.ndarray
    rounds_kernel: bool = False  # to single precision, though sums stay double
    projection: Projection | None = None  # applied to rows before the kernel

    @cached_property
    def _basis(self) -> Basis:
        if self.kernel.name != "rbf":
            return Basis(self.kernel, self.centres, np.float64, None)
        origin, squared_radius = origin_and_squared_radius(self.centres)
        largest_coef = np.sqrt(squared_norms(self.coef.T).max(initial=0))
        is_accurate = self.kernel.float32_noise(squared_radius) * largest_coef <= PREDICTION_NOISE
        is_single = is_accurate and self.centres.shape[0] > TILE and not self.rounds_kernel
        return Basis(self.kernel, self.centres, np.float32 if is_single else np.float64, origin)

    @cached_property
    def _weights(self) -> list[tuple[np.ndarray | slice, np.ndarray]]:
        """For each tile of centres, the outputs that use it: few, in a model of many classes."""
        weights: list[tuple[np.ndarray | slice, np.ndarray]] = []
        for span in self._basis.spans:
            coef = dense(self.coef[span])
            used = coef.any(axis=0)
            outputs = slice(None) if used.mean() > 0.5 else np.flatnonzero(used)
            weights.append((outputs, np.ascontiguousarray(coef[:, outputs], self._basis.dtype)))
        return weights

    def outputs(self, X: Matrix, threads: int = 1, rows: np.ndarray | None = None) -> np.ndarray:
        """Decision values, shape (rows, outputs), for all of `X` or for the given rows of it."""
        if self.kernel.name == "linear" and not self.rounds_kernel:
            return (X if rows is None else X[rows]) @ dense(self.centres.T @ self.coef) + self.intercept
        count = X.shape[0] if rows is None else len(rows)
        result = np.tile(self.intercept.astype(np.float64), (count, 1))
        basis, weights = self._basis, self._weights

        def add_block(span: slice) -> None:
            block = X[span if rows is None else rows[span]]
            prepared = basis.prepare(self.projection(block) if self.projection else block)
            for index, (outputs, coef) in enumerate(weights):
                tile = basis.tile(prepared, index)
                result[span, outputs] += (tile.astype(np.float32) if self.rounds_kernel else tile) @ coef

        run_parallel(add_block, spans(count), threads)
        return result
