"""C-support vector classification."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from .base import KernelEstimator, Sample
from .kernels import Matrix, spans
from .probability import couple_pairs, fit_sigmoid
from .problems import Problem, Solution, classification
from .solver import SharedKernel

__all__ = ["SVC"]

CALIBRATION_FOLDS = 5


def _gives_probabilities(estimator: "SVC") -> bool:
    # "deprecated" is the default of recent scikit-learn, and arrives with parameters copied from it.
    if not estimator.probability or estimator.probability == "deprecated":
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class SVC(ClassifierMixin, KernelEstimator):
    """A soft-margin classifier with the arguments, defaults and answers of scikit-learn's ``SVC``.

    `shrinking` and `cache_size` are accepted and have no effect: `memory_mb` limits memory.

    Parameters
    ----------
    multi_class : {"ovo", "ovr"}, default="ovo"
        One-against-one, where most votes win, or one-against-rest, where the highest output wins.
    sampling : {"over", "under"}, default=None
        Balance the training classes by repeating or dropping rows at random.
    n_jobs : int, default=None
        Threads. None uses every core.
    memory_mb : float, default=None
        Budget for kernel values. None is three quarters of what the machine or its cgroup has free.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **KernelEstimator._parameter_constraints,
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "decision_function_shape": [StrOptions({"ovr", "ovo"})],
        "multi_class": [StrOptions({"ovr", "ovo"})],
        "sampling": [StrOptions({"over", "under"}), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        multi_class: str = "ovo",
        sampling: str | None = None,
        n_jobs: int | None = None,
        memory_mb: float | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.multi_class = multi_class
        self.sampling = sampling
        self.n_jobs = n_jobs
        self.memory_mb = memory_mb

    @property
    def _is_pairwise(self) -> bool:
        return self.multi_class == "ovo" and len(self.classes_) > 2

    def _costs(self, sample: Sample) -> np.ndarray:
        if sample.y.dtype.kind not in "biuU":
            check_classification_targets(sample.y)
        self.classes_, labels = np.unique(sample.y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        if np.count_nonzero(np.bincount(labels, sample.weights)) < 2:
            raise ValueError("All samples with positive weights belong to the same class.")
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight is not None:
            drawn = sample.y.repeat(sample.repeats)
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=drawn)
        return super()._costs(sample) * self.class_weight_[labels] * self._repeats(labels)

    def _repeats(self, labels: np.ndarray) -> np.ndarray:
        """How often each row is drawn. An SVM treats a repeated row as one with a multiple of C."""
        repeats = np.ones(len(labels))
        if self.sampling is None:
            return repeats
        random, sizes = check_random_state(self.random_state), np.bincount(labels)
        for label, size in enumerate(sizes):
            members = np.flatnonzero(labels == label)
            if self.sampling == "over":
                np.add.at(repeats, random.choice(members, sizes.max() - size), 1)
            else:
                repeats[random.choice(members, size - sizes.min(), replace=False)] = 0
        return repeats

    def _problems(self, sample: Sample, costs: np.ndarray) -> Iterator[Problem]:
        labels, used = np.searchsorted(self.classes_, sample.y), np.flatnonzero(costs > 0)
        classes = range(len(self.classes_))
        if not self._is_pairwise:
            for positive in classes if len(classes) > 2 else [1]:
                yield classification(sample.rows[used], labels[used] == positive, costs[used])
            return
        members = [used[labels[used] == label] for label in classes]
        for first, second in combinations(classes, 2):
            pair = np.concatenate((members[first], members[second]))
            pair.sort()
            yield classification(sample.rows[pair], labels[pair] == first, costs[pair])

    def _calibrate(self, shared: SharedKernel, sample: Sample, costs: np.ndarray) -> None:
        if not hasattr(self, "predict_proba"):
            return
        shuffled = check_random_state(self.random_state).permutation(len(costs))
        folds = np.empty(len(costs), int)
        folds[shuffled[np.argsort(sample.y[shuffled], kind="stable")]] = np.arange(len(costs)) % CALIBRATION_FOLDS
        problems = list(self._problems(sample, costs))
        outputs = np.empty((len(costs), len(problems)))
        for fold in np.unique(folds):
            solutions = shared.solve(self._problems(sample, costs * (folds != fold)))
            outputs[folds == fold] = shared.outputs(solutions, sample.rows[folds == fold])
        self.sigmoids_ = np.array(
            [
                fit_sigmoid(outputs[np.searchsorted(sample.rows, problem.rows), column], problem.target > 0)
                for column, problem in enumerate(problems)
            ]
        )

    def _describe(self, X: Matrix, sample: Sample, solutions: list[Solution]) -> None:
        """Lay out the coefficients as LIBSVM does: by class, with one row for each opposing class."""
        rows, values = (np.concatenate([getattr(each, name) for each in solutions]) for name in ("support", "coef"))
        labels = self.classes_.searchsorted(sample.y)
        (support,) = np.bincount(rows).nonzero()
        support = support[labels[support].argsort(kind="stable")]
        self._set_support(X, support)
        self.n_support_ = np.bincount(labels[support], minlength=len(self.classes_)).astype(np.int32)
        places = np.empty(len(labels), int)
        places[support] = np.arange(len(support))
        which = np.arange(len(solutions)).repeat([len(each.coef) for each in solutions])
        if self._is_pairwise:
            first, second = (classes[which] for classes in np.triu_indices(len(self.classes_), 1))
            which = np.where(labels[rows] == first, second - 1, first)
        coef = np.zeros((len(self.classes_) - 1 if self._is_pairwise else len(solutions), len(support)))
        coef[which, places[rows]] = values
        self.dual_coef_ = sparse.csr_matrix(coef) if sparse.issparse(X) else coef

    def _tally(self, for_first: np.ndarray, for_second: np.ndarray) -> np.ndarray:
        """Add up, for each class, what each pair gives its first and its second class."""
        classes = len(self.classes_)
        totals, start = np.zeros((len(for_first), classes)), 0
        for first in range(classes - 1):
            pairs = slice(start, start := start + classes - 1 - first)
            totals[:, first] += for_first[:, pairs].sum(axis=1)
            totals[:, first + 1 :] += for_second[:, pairs]
        return totals

    def predict(self, X: Matrix) -> np.ndarray:
        outputs = self._outputs(X)
        if len(self.classes_) == 2:
            return self.classes_[(outputs[:, 0] >= 0).astype(int)]
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self._is_pairwise and not self.break_ties:
            return self.classes_[self._tally(outputs > 0, outputs <= 0).argmax(axis=1)]
        return self.classes_[self._class_scores(outputs).argmax(axis=1)]

    def decision_function(self, X: Matrix) -> np.ndarray:
        """Shape (rows,) for two classes, positive for the second; else (rows, classes) or (rows, pairs)."""
        outputs = self._outputs(X)
        if len(self.classes_) == 2:
            return outputs[:, 0]
        return outputs if self.decision_function_shape == "ovo" else self._class_scores(outputs)

    def _class_scores(self, outputs: np.ndarray) -> np.ndarray:
        if not self._is_pairwise:
            return outputs
        # Votes, plus summed margins squeezed into (-1/3, 1/3) so that they only break ties.
        margins = self._tally(outputs, -outputs)
        return self._tally(outputs >= 0, outputs < 0) + margins / (3 * (np.abs(margins) + 1))

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Platt-scaled probabilities. As in LIBSVM, the most probable class may differ from `predict`."""
        positive = expit(self._outputs(X) * self.sigmoids_[:, 0] + self.sigmoids_[:, 1])
        if len(self.classes_) == 2:
            return np.hstack([1 - positive, positive])
        if self._is_pairwise:
            return np.vstack([couple_pairs(positive[span], len(self.classes_)) for span in spans(len(positive))])
        return positive / positive.sum(axis=1, keepdims=True)

    @available_if(_gives_probabilities)
    def predict_log_proba(self, X: Matrix) -> np.ndarray:
        return np.log(self.predict_proba(X))
