"""The kernel matrix of a training set: computed in tiles, and stored as compactly as accuracy allows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import _smo
from .kernels import Basis, Kernel, KernelMachine, Matrix, dense, origin_and_squared_radius, spans
from .resources import run_parallel

__all__ = ["Block", "Gram"]

LEVELS = 2**16 - 1
ROUNDING_SD = 12**-0.5  # of a value rounded to a whole level
# 16 bits are used while their error is within this many tolerances, which one more pass removes.
REMOVABLE_NOISE = 30
FEWEST_COMPACT_ROWS = 2000
PRODUCTS_PER_CALL = 20_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """A square part of the kernel matrix: ``values * scale``, up to a constant that the dual cannot see.

    `noise` is the typical error of one entry, beyond the single precision in which LIBSVM keeps them too.
    """

    values: np.ndarray
    scale: float
    noise: float

    def __len__(self) -> int:
        return len(self.values)

    @property
    def step_dtype(self) -> type:
        return np.float32 if self.values.dtype == np.uint16 else np.float64

    @cached_property
    def arrays(self) -> _smo.KernelArrays:
        return self.values, self.values.diagonal() * np.float64(self.scale), self.scale

    def error(self, steps: np.ndarray) -> float:
        """The typical error that `noise` puts into a weighted sum of entries."""
        return self.noise and self.noise * float(np.sqrt(np.square(steps).sum()))

    def part(self, rows: np.ndarray) -> "Block":
        values = np.empty((len(rows), len(rows)), self.values.dtype)
        _smo.gather(self.values, rows, values)
        return Block(values, self.scale, self.noise)

    def products(self, rows: np.ndarray, support: np.ndarray, coef: Matrix, threads: int) -> np.ndarray:
        """``K[rows][:, support] @ coef``, where each column of `coef` sums to zero."""
        weights, products = np.zeros((coef.shape[1], len(self)), self.step_dtype), np.zeros((len(rows), coef.shape[1]))
        weights[:, support] = dense(coef).T * self.scale
        blocks = spans(len(rows), 1 + PRODUCTS_PER_CALL // weights.size)
        run_parallel(lambda span: _smo.multiply_rows(self.values, rows[span], weights, products[span]), blocks, threads)
        return products

    def subtract(self, rows: np.ndarray, steps: np.ndarray, residual: np.ndarray) -> None:
        """``residual -= K[:, rows] @ steps``."""
        _smo.subtract_rows(self.values, rows, (steps * self.scale).astype(self.step_dtype), residual)


class Gram:
    """Kernel values among the rows of `X`, precise enough for coefficients up to `largest_bound`."""

    def __init__(self, X: Matrix, kernel: Kernel, largest_bound: float, tol: float, threads: int) -> None:
        self.X, self.kernel, self.threads = X, kernel, threads
        self.origin, squared_radius = origin_and_squared_radius(X) if kernel.name == "rbf" else (None, 0.0)
        # Independent errors in n kernel values move an output by about sqrt(n) coefficients.
        allowed_noise = tol / (largest_bound * np.sqrt(X.shape[0]))
        is_single = kernel.float32_noise(squared_radius) <= allowed_noise
        self._arithmetic = np.float32 if is_single else np.float64
        # No two rows lie further apart than a diameter, so the levels need to span only this range.
        self._least = float(np.exp(-4 * kernel.gamma * squared_radius))
        self._level = (1 - self._least) / LEVELS
        self.is_compact = (
            is_single
            and X.shape[0] >= FEWEST_COMPACT_ROWS
            and self._level > 0
            and self._level * ROUNDING_SD <= REMOVABLE_NOISE * allowed_noise
        )

        self.needs_second_pass = self.is_compact and self._level * ROUNDING_SD > 2 * allowed_noise

    def rows_within(self, budget_bytes: float) -> int:
        """The side of the largest block that fits."""
        return int(np.sqrt(budget_bytes / (2 if self.is_compact else 4)))

    def centres(self, rows: np.ndarray) -> Matrix:
        return rows if self.kernel.name == "precomputed" else self.X[rows]

    def machine(self, rows: np.ndarray, coef: Matrix, intercept: np.ndarray, as_stored: bool = False) -> KernelMachine:
        """With `as_stored`, double-precision values are rounded as a block, and LIBSVM, would hold them."""
        return KernelMachine(
            self.kernel, self.centres(rows), coef, intercept, as_stored and self._arithmetic is np.float64
        )

    def memory_for(self, side: int) -> np.ndarray:
        return np.empty(side**2, np.uint16 if self.is_compact else np.float32)

    def block(self, rows: np.ndarray, report: Callable[[str], None], memory: np.ndarray | None = None) -> Block:
        """Compute the upper triangle among `rows`, and mirror it."""
        basis = Basis(self.kernel, self.centres(rows), self._arithmetic, self.origin)
        values = (self.memory_for(len(rows)) if memory is None else memory)[: len(rows) ** 2].reshape(
            len(rows), len(rows)
        )

        def fill_band(band: int) -> None:
            report(f"kernel {1 - (1 - band / len(basis.spans)) ** 2:.0%}")
            prepared = basis.prepare(self.X[rows[basis.spans[band]]])
            for index in range(band, len(basis.spans)):
                tile, top, left = basis.tile(prepared, index), basis.spans[band].start, basis.spans[index].start
                if self.is_compact:
                    _smo.place_levels(values, tile, top, left, self._least, 1 / self._level)
                else:
                    _smo.place_tile(values, tile, top, left)

        run_parallel(fill_band, range(len(basis.spans)), self.threads)
        if self.is_compact:
            return Block(values, self._level, self._level * ROUNDING_SD)
        return Block(values, 1.0, 0.0)
