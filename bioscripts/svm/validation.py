"""Cross-validation on one kernel."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import model_selection
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags, indexable

from .base import Fold, KernelEstimator
from .kernels import Matrix
from .problems import Split

__all__ = ["can_share_kernels", "cross_val_predict", "fit_folds", "splits_of"]

Candidates = Sequence[Mapping[str, Any]]


def can_share_kernels(estimator: Any, candidates: Candidates = (), params: Mapping[str, Any] | None = None) -> bool:
    """True for our estimators, and for a pipeline that ends in one where only that step varies."""
    if isinstance(estimator, KernelEstimator):
        return set(params or ()) <= {"sample_weight"}
    if not isinstance(estimator, Pipeline) or params or len(estimator) < 2 or get_tags(estimator).input_tags.pairwise:
        return False
    name, last = estimator.steps[-1]
    varies_last_only = all(key.startswith(f"{name}__") for candidate in candidates for key in candidate)
    return isinstance(last, KernelEstimator) and last.kernel != "precomputed" and varies_last_only


def splits_of(cv: Any, estimator: Any, X: Matrix, y: Any, groups: Any) -> list[Split]:
    """As row numbers, also where the splitter gives masks."""
    rows, splitter = np.arange(len(y)), model_selection.check_cv(cv, y, classifier=is_classifier(estimator))
    return [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]


def fit_folds(
    estimator: Any, X: Matrix, y: Any, splits: Sequence[Split], candidates: Candidates = ({},), **params: Any
) -> Iterator[Fold]:
    """`KernelEstimator.fit_folds`, also for a pipeline, whose earlier steps learn from each split's training rows."""
    if isinstance(estimator, KernelEstimator):
        yield from estimator.fit_folds(X, y, splits, candidates, **params)
        return

    def transformed(split: int) -> Matrix:
        train = splits[split][0]
        steps = clone(estimator[:-1])
        # A step such as target encoding gives its training rows other values than `transform` would.
        parts = [steps.fit_transform(_safe_indexing(X, train), _safe_indexing(y, train))]
        others = np.setdiff1d(np.arange(len(y)), train)
        parts += [steps.transform(_safe_indexing(X, others))] if len(others) else []
        stacked = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
        return stacked[np.unique(np.concatenate([train, others]), return_index=True)[1]]

    # Splits that scale the rows alike, as most do when one row is left out, still share a kernel.
    alike = defaultdict(list)
    for split in range(len(splits)):
        rows = transformed(split)
        arrays = (rows.data, rows.indices, rows.indptr) if sparse.issparse(rows) else (rows,)
        alike[tuple(hashlib.blake2b(array.tobytes()).digest() for array in arrays)].append(split)
    own = [{key.partition("__")[2]: value for key, value in candidate.items()} for candidate in candidates]
    for members in alike.values():
        for fold in estimator[-1].fit_folds(transformed(members[0]), y, [splits[split] for split in members], own):
            yield fold._replace(split=members[fold.split])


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

    That holds for `SVC`, `SVR` and `CabinRegressor`; any other estimator goes to scikit-learn.
    """
    if not can_share_kernels(estimator, params=params):
        options = {"n_jobs": n_jobs, "verbose": verbose, "params": params, "pre_dispatch": pre_dispatch}
        return model_selection.cross_val_predict(estimator, X, y, groups=groups, cv=cv, method=method, **options)
    getattr(estimator, method)  # fail before any work if there is no such method
    X, y, groups = indexable(X, y, groups)
    splits = splits_of(cv, estimator, X, y, groups)
    tested = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(len(y))):
        raise ValueError("cross_val_predict only works for partitions")
    if n_jobs is not None and isinstance(estimator, KernelEstimator):
        estimator = clone(estimator).set_params(n_jobs=n_jobs)
    classes = np.unique(y) if is_classifier(estimator) and method != "predict" else None
    results = {
        split: getattr(fit, method)(None) if classes is None else _with_all_classes(fit, method, classes)
        for _, split, fit in fit_folds(estimator, X, y, splits, **(params or {}))
    }
    return np.concatenate([results[split] for split in range(len(splits))])[np.argsort(tested)]


def _with_all_classes(fit: Any, method: str, classes: np.ndarray) -> np.ndarray:
    """Apply `method`. A class that the training rows lack gets its own column, with the least possible score."""
    result, seen = getattr(fit, method)(None), fit.classes_
    if len(seen) == len(classes):
        return result
    if result.ndim == 1 or result.shape[1] != len(seen):
        raise ValueError(f"A training fold has {len(seen)} of {len(classes)} classes. Use stratified folds.")
    padded = np.full((len(result), len(classes)), 0.0 if method == "predict_proba" else np.finfo(float).min)
    padded[:, np.searchsorted(classes, seen)] = result
    return padded
