"""Filling in and scaling features, as ``svm-scale`` does."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ..svm.kernels import Matrix

__all__ = ["RangeScaler"]


class RangeScaler(TransformerMixin, BaseEstimator):
    """Replaces a missing value by its feature's median, and maps each feature's range to -1 to 1.

    Sparse features get a range that is symmetric about zero, so they stay sparse, and zero for a missing value.
    A feature that is constant in training becomes 0. With ``scale=False`` it only fills in.
    """

    def __init__(self, scale: bool = True) -> None:
        self.scale = scale

    def fit(self, X: Matrix, y: Any = None) -> Self:
        if sparse.issparse(X):
            self.fill_, self.high_ = np.zeros(X.shape[1]), np.zeros(X.shape[1])
            np.fmax.at(self.high_, X.indices, np.abs(X.data))
            self.low_ = -self.high_
        else:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a feature with no values
                self.fill_, self.low_, self.high_ = np.nan_to_num(
                    [f(X, axis=0) for f in (np.nanmedian, np.nanmin, np.nanmax)]
                )
        if not self.scale:
            self.low_, self.high_ = np.full((X.shape[1], 2), [-1.0, 1.0]).T
        return self

    def transform(self, X: Matrix) -> Matrix:
        spread = self.high_ - self.low_
        factor = np.divide(2, spread, out=np.zeros(len(spread)), where=spread > 0)
        if sparse.issparse(X):
            return sparse.csr_matrix((np.nan_to_num(X.data) * factor[X.indices], X.indices, X.indptr), X.shape)
        return (np.where(np.isnan(X), self.fill_, X) - (self.low_ + self.high_) / 2) * factor
