"""Linear least-squares SVMs (Suykens and Vandewalle 1999): one factorisation serves any number of classes.

With a few wide rows to a class they beat the hinge loss, which then fits every row exactly.
"""

import numpy as np
from scipy import linalg

__all__ = ["LeastSquares"]


class LeastSquares:
    """Minimises ``|w|^2 + C * sum(weight * (Xw - target)^2)``, by whichever of the two Gram matrices is smaller."""

    def __init__(self, X: np.ndarray, targets: np.ndarray, row_weights: np.ndarray) -> None:
        self._roots = np.sqrt(row_weights, dtype=np.float32)[:, None]
        self._X, self._targets = X * self._roots, (targets * self._roots).astype(np.float32)
        self._is_dual = len(X) <= X.shape[1]
        self._gram = self._X @ self._X.T if self._is_dual else self._X.T @ self._X
        self._right = self._targets if self._is_dual else self._X.T @ self._targets

    def _solve(self, gram: np.ndarray, right: np.ndarray, C: float) -> np.ndarray:
        system = gram.copy()
        system[np.diag_indices_from(system)] += max(1 / C, 1e-6 * system.trace())  # single precision needs a floor
        factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
        return linalg.cho_solve(factor, right, check_finite=False)

    def weights(self, C: float) -> np.ndarray:
        solution = self._solve(self._gram, self._right, C)
        return self._X.T @ solution if self._is_dual else solution

    def held_out(self, is_held: np.ndarray, C: float) -> np.ndarray:
        """The outputs of some rows, from a fit to the others."""
        if self._is_dual:
            columns = self._gram[:, ~is_held]
            outputs = columns[is_held] @ self._solve(columns[~is_held], self._right[~is_held], C)
        else:
            held = self._X[is_held]
            outputs = held @ self._solve(self._gram - held.T @ held, self._right - held.T @ self._targets[is_held], C)
        return outputs / self._roots[is_held]
