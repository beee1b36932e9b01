"""Held-out predictions for a table of samples, with parameters that are fixed or tuned inside each fold."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold

from ..errors import CabinsError
from ..evaluate.bootstrap import Bootstrap, Figure
from ..svm.kernels import Matrix
from ..svm.plan import LEAVE_ONE_OUT
from ..svm.problems import Split
from ..svm.validation import can_share_kernels, fit_folds
from .model import answers

__all__ = ["Outcome", "cross_validate", "splitter"]

MOST_LEAVE_ONE_OUT_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Outcome:
    """`scores` has a column for each of `classes`, higher where it is more likely. Both are None for regression."""

    observed: np.ndarray
    predicted: np.ndarray
    folds: np.ndarray
    classes: np.ndarray | None
    scores: np.ndarray | None
    are_probabilities: bool
    choices: list[dict[str, Any]]  # the parameters that tuning chose in each fold

    def figures(self, seed: int) -> dict[str, Figure]:
        bootstrap = Bootstrap(np.arange(len(self.observed)), seed)
        if self.classes is None:
            errors = np.abs(self.predicted - self.observed)
            return {"mae": bootstrap.mean(errors), "r": bootstrap.correlation(self.predicted, self.observed)}
        return {"accuracy": bootstrap.percent(self.predicted == self.observed)}

    def areas_under_roc(self) -> dict[str, float]:
        """Each class against the rest."""
        if self.classes is None or self.scores is None:
            return {}
        return {
            str(name): roc_auc_score(self.observed == name, self.scores[:, at]) for at, name in enumerate(self.classes)
        }


def splitter(folds: int, estimator: Any, seed: int) -> Any:
    if folds == LEAVE_ONE_OUT:
        return LeaveOneOut()
    return (StratifiedKFold if is_classifier(estimator) else KFold)(folds, shuffle=True, random_state=seed)


def _splits(folds: int, estimator: Any, y: np.ndarray, seed: int) -> list[Split]:
    if folds == LEAVE_ONE_OUT and len(y) > MOST_LEAVE_ONE_OUT_ROWS:
        raise CabinsError(f"Leave-one-out takes up to {MOST_LEAVE_ONE_OUT_ROWS:,} rows. Use --folds 10.")
    if is_classifier(estimator) and (counts := np.unique(y, return_counts=True))[1].min() < 2:
        raise CabinsError(f"The class {counts[0][counts[1].argmin()]} has one row, and cross-validation needs two.")
    with warnings.catch_warnings(action="ignore"):  # of classes with fewer rows than folds, which do no harm
        return list(splitter(folds, estimator, seed).split(y, y))


def cross_validate(estimator: Any, X: Matrix, y: np.ndarray, folds: int, seed: int) -> Outcome:
    """If `estimator` is a search, it runs again inside each training fold."""
    splits = _splits(folds, estimator, y, seed)
    fits: Iterable[tuple[int, Any]]
    if can_share_kernels(estimator):
        fits = ((split, fit) for _, split, fit in fit_folds(estimator, X, y, splits))
    else:
        fits = ((split, clone(estimator).fit(X[train], y[train])) for split, (train, _) in enumerate(splits))
    classes = np.unique(y) if is_classifier(estimator) else None
    predicted, fold_of, choices = np.empty_like(y), np.empty(len(y), int), []
    scores, probabilities = None if classes is None else np.empty((len(y), len(classes))), None
    for split, fit in fits:
        test = splits[split][1]
        predicted[test], probabilities = answers(fit, X[test])
        fold_of[test] = split
        choices += [fit.best_params_] if hasattr(fit, "best_params_") else []
        if scores is not None:
            values = fit.decision_function(X[test]) if probabilities is None else probabilities
            scores[test] = np.column_stack([-values, values]) if values.ndim == 1 else values
    return Outcome(y, predicted, fold_of, classes, scores, probabilities is not None, choices)
