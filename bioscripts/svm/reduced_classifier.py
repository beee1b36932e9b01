"""The reduced-set solver as a scikit-learn classifier."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .base import POSITIVE, resolve_gamma
from .kernels import Matrix
from .reduced import ReducedSet
from .resources import Resources

__all__ = ["ReducedSVC"]


class ReducedSVC(ClassifierMixin, BaseEstimator):
    """An approximate RBF classifier for hundreds of thousands of rows and more, one class against the rest.

    Parameters
    ----------
    C, gamma, n_jobs, memory_mb
        As in `SVC`. The loss is the squared hinge.
    n_centres : int, default=1000
        The size of the model. Time grows with this and with the rows.
    epochs : int, default=8
        Passes over the rows that move the centres. With 0 they stay cluster means.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [POSITIVE],
        "gamma": [StrOptions({"scale", "auto"}), POSITIVE],
        "n_centres": [Interval(Integral, 1, None, closed="left")],
        "epochs": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
        "memory_mb": [POSITIVE, None],
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        gamma: float | str = "scale",
        n_centres: int = 1000,
        epochs: int = 8,
        random_state: Any = None,
        n_jobs: int | None = None,
        memory_mb: float | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.n_centres = n_centres
        self.epochs = epochs
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.memory_mb = memory_mb

    def fit(self, X: Matrix, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float32, np.float64])
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        positives = np.arange(len(self.classes_)) if len(self.classes_) > 2 else [1]
        targets = np.where(labels[:, None] == positives, np.int8(1), np.int8(-1))
        gamma, seed = (
            resolve_gamma(self.gamma, X, np.arange(len(y))),
            check_random_state(self.random_state).randint(2**31),
        )
        solver = ReducedSet(self.C, gamma, self.n_centres, self.epochs, seed)
        self.machine_ = solver.fit(X, targets, Resources(self.n_jobs, self.memory_mb))
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        """Shape (rows,) for two classes, positive for the second; else (rows, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float32, np.float64], reset=False)
        outputs = self.machine_.outputs(X, Resources(self.n_jobs).thread_count())
        return outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: Matrix) -> np.ndarray:
        outputs = self.decision_function(X)
        return self.classes_[(outputs > 0).astype(int) if outputs.ndim == 1 else outputs.argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
