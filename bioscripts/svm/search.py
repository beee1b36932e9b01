"""Choosing parameters by cross-validation, with one kernel for every fold and every C."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from sklearn import model_selection
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_random_state, indexable

from .genetic import evolve
from .kernels import Matrix
from .plan import GENERATIONS, Pair
from .problems import Split
from .validation import Candidates, can_share_kernels, fit_folds, splits_of

__all__ = ["GeneticSearchCV", "GridSearchCV", "pair_of", "parameter_names"]

Evaluator = Callable[[Any], dict[str, Any]]  # from candidates to the results so far


def parameter_names(estimator: Any) -> tuple[str, str]:
    """What C and gamma are called in an estimator, or in a pipeline that ends in one."""
    prefix = f"{estimator.steps[-1][0]}__" if isinstance(estimator, Pipeline) else ""
    return f"{prefix}C", f"{prefix}gamma"


def pair_of(estimator: Any, candidate: dict[str, Any]) -> Pair:
    cost, gamma = parameter_names(estimator)
    return candidate[cost], candidate[gamma]


class _SharedKernelSearch(BaseSearchCV):
    """scikit-learn's search, with its loop over fits replaced."""

    def _candidate_shapes(self) -> Candidates:
        """Dictionaries whose keys are all the parameters that the search sets."""
        raise NotImplementedError

    def _propose(self, evaluate_candidates: Evaluator) -> None:
        raise NotImplementedError

    def _run_search(self, evaluate_candidates: Evaluator) -> None:
        self._propose(evaluate_candidates)

    def fit(self, X: Matrix, y: Any = None, *, groups: Any = None, **params: Any) -> Self:
        """Search, then refit the best candidate on all rows. `best_score_` is not an estimate for new data."""
        self._validate_params()
        is_plain = not (self.return_train_score or params or isinstance(self.scoring, list | tuple | set | dict))
        # A scoring function of the user's may use the estimator in any way, so it needs a whole one.
        is_scorer = not callable(self.scoring) or hasattr(self.scoring, "_score_func")
        if isinstance(self.cv, Iterator):
            self.cv: Any = list(self.cv)  # a second attempt needs the splits again
        if y is not None and is_plain and is_scorer and can_share_kernels(self.estimator, self._candidate_shapes()):
            try:
                return self._fit_shared(X, y, groups)
            except ValueError as error:
                if self.error_score == "raise":
                    raise
                message = f"A fit failed, so each is now made on its own: {error}"
                warnings.warn(message, FitFailedWarning, stacklevel=2)
        return super().fit(X, y, **params, **({} if groups is None else {"groups": groups}))

    def _fit_shared(self, X: Matrix, y: Any, groups: Any) -> Self:
        X, y, groups = indexable(X, y, groups)
        splits = splits_of(self.cv, self.estimator, X, y, groups)
        self.scorer_, self.n_splits_, self.multimetric_ = (
            check_scoring(self.estimator, self.scoring),
            len(splits),
            False,
        )
        tried: list[dict[str, Any]] = []
        outcomes: list[dict[str, Any]] = []

        def evaluate_candidates(candidates: Any) -> dict[str, Any]:
            candidates = list(candidates)
            tried.extend(candidates)
            outcomes.extend(self._outcomes(X, y, splits, candidates))
            self.cv_results_ = self._format_results(tried, len(splits), outcomes)
            return self.cv_results_

        self._propose(evaluate_candidates)
        self.best_index_ = self._select_best_index(self.refit, "score", self.cv_results_)
        self.best_params_ = tried[self.best_index_]
        if not callable(self.refit):
            self.best_score_ = self.cv_results_["mean_test_score"][self.best_index_]
        if self.refit:
            started = time.perf_counter()
            self.best_estimator_ = clone(self.estimator).set_params(**self.best_params_).fit(X, y)
            self.refit_time_ = time.perf_counter() - started
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def _outcomes(self, X: Matrix, y: Any, splits: list[Split], candidates: Candidates) -> list[dict[str, Any]]:
        """What scikit-learn records of each fit. Fits are solved together, so each gets the mean time."""
        started, scores = time.perf_counter(), np.empty((len(candidates), len(splits)))
        for candidate, split, fit in fit_folds(self.estimator, X, y, splits, candidates):
            scores[candidate, split] = self.scorer_(fit, None, _safe_indexing(y, splits[split][1]))
        seconds = (time.perf_counter() - started) / scores.size
        return [{"test_scores": score, "fit_time": seconds, "score_time": 0.0} for score in scores.ravel()]


class GridSearchCV(_SharedKernelSearch, model_selection.GridSearchCV):
    """scikit-learn's ``GridSearchCV``, with its arguments and attributes.

    Kernels are shared for our estimators, alone or as a pipeline's only varying step, under one scorer.
    Anything else runs as it does in scikit-learn.
    """

    def _candidate_shapes(self) -> Candidates:
        return model_selection.ParameterGrid(self.param_grid).param_grid

    def _propose(self, evaluate_candidates: Evaluator) -> None:
        evaluate_candidates(model_selection.ParameterGrid(self.param_grid))


class GeneticSearchCV(_SharedKernelSearch):
    """Chooses C, an integer up to 1,024, and gamma by a genetic algorithm. Otherwise as `GridSearchCV`.

    A genome has 10 bits for each. The population is 20, crossover 0.8 and mutation 0.05 for each bit.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        generations: int = GENERATIONS,
        scoring: Any = None,
        refit: Any = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator=estimator, scoring=scoring, refit=refit, cv=cv, return_train_score=False)
        self.generations = generations
        self.random_state = random_state

    def _candidate_shapes(self) -> Candidates:
        return [dict.fromkeys(parameter_names(self.estimator))]

    def _propose(self, evaluate_candidates: Evaluator) -> None:
        def score(pairs: list[Pair]) -> np.ndarray:
            candidates = [dict(zip(parameter_names(self.estimator), pair, strict=True)) for pair in pairs]
            return evaluate_candidates(candidates)["mean_test_score"][-len(pairs) :]

        evolve(score, self.generations, int(check_random_state(self.random_state).randint(2**31)))
