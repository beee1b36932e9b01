"""Cross-validation on one kernel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.base import clone, is_classifier

from .base import KernelEstimator
from .kernels import Matrix

__all__ = ["cross_val_predict"]


def cross_val_predict(
    estimator: Any,
    X: Matrix,
    y: Any = None,
    *,
    groups: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: Mapping[str, Any] | None = None,
    pre_dispatch: str | int = "2*n_jobs",
    method: str = "predict",
) -> np.ndarray:
    """scikit-learn's ``cross_val_predict``, with one kernel for all folds.

    That holds for `SVC`, `SVR` and `CabinRegressor`. Any other estimator, such as a pipeline whose scaler
    must be refitted for each fold, goes to scikit-learn.
    """
    if not isinstance(estimator, KernelEstimator):
        options = {"n_jobs": n_jobs, "verbose": verbose, "params": params, "pre_dispatch": pre_dispatch}
        return model_selection.cross_val_predict(estimator, X, y, groups=groups, cv=cv, method=method, **options)
    splits = list(model_selection.check_cv(cv, y, classifier=is_classifier(estimator)).split(X, y, groups))
    tested = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(len(y))):
        raise ValueError("cross_val_predict only works for partitions")
    if n_jobs is not None:
        estimator = clone(estimator).set_params(n_jobs=n_jobs)
    classes = np.unique(y) if is_classifier(estimator) and method != "predict" else None
    results = {
        split: result if classes is None else _with_all_classes(result, fit.classes_, classes, method)
        for _, split, fit, result in estimator.predict_held_out(X, y, splits, method, **(params or {}))
    }
    return np.concatenate([results[split] for split in range(len(splits))])[np.argsort(tested)]


def _with_all_classes(result: np.ndarray, seen: np.ndarray, classes: np.ndarray, method: str) -> np.ndarray:
    """Give a class that a training fold lacks its own column, with the least possible score."""
    if len(seen) == len(classes):
        return result
    if result.ndim == 1 or result.shape[1] != len(seen):
        raise ValueError(f"A training fold has {len(seen)} of {len(classes)} classes. Use stratified folds.")
    padded = np.full((len(result), len(classes)), 0.0 if method == "predict_proba" else np.finfo(float).min)
    padded[:, np.searchsorted(classes, seen)] = result
    return padded
