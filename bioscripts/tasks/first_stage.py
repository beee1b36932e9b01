"""The SVMs that read the windows, for many sets of training rows at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from ..svm.kernels import Kernel, KernelMachine
from ..svm.problems import Problem, Solution, classification, regression
from ..svm.reduced import ReducedSet
from ..svm.resources import Resources
from ..svm.solver import SharedKernel
from .settings import Settings

__all__ = ["ExactStages", "FirstStage", "ReducedStages", "Targets", "side_weights"]

Targets = Callable[[np.ndarray], np.ndarray]  # of all rows, for some training rows

MOST_WEIGHT = 10


def side_weights(is_positive: np.ndarray) -> np.ndarray:
    """Weights that give both sides of an SVM the same total, as far as `MOST_WEIGHT` allows."""
    side = is_positive.astype(int)
    return np.minimum(len(side) / (2 * np.bincount(side)[side]), MOST_WEIGHT)


@dataclass(frozen=True)
class FirstStage:
    outputs: Callable[[np.ndarray], np.ndarray]  # of rows of the training matrix
    machine: Callable[[], KernelMachine]


class ExactStages:
    """All fits share one kernel, for any C up to that of `settings`."""

    def __init__(self, X: np.ndarray, settings: Settings, resources: Resources) -> None:
        self._is_balanced = settings.balanced
        largest = settings.C * (MOST_WEIGHT if settings.balanced else 1)
        self._shared = SharedKernel(X, Kernel("rbf", settings.gamma), largest, resources, settings.tolerance)

    def _stage(self, solutions: list[Solution]) -> FirstStage:
        return FirstStage(lambda rows: self._shared.outputs(solutions, rows), lambda: self._shared.machine(solutions))

    def fit(self, row_sets: Sequence[np.ndarray], targets: Targets, C: float) -> list[FirstStage]:
        def problem(rows: np.ndarray, is_positive: np.ndarray) -> Problem:
            return classification(rows, is_positive, C * side_weights(is_positive) if self._is_balanced else float(C))

        count = targets(row_sets[0]).shape[1]
        problems = (
            problem(rows[signs != 0], signs[signs != 0] > 0) for rows in row_sets for signs in targets(rows)[rows].T
        )
        solutions = self._shared.solve(problems, len(row_sets) * count)
        return [self._stage(solutions[first : first + count]) for first in range(0, len(solutions), count)]

    def regress(self, row_sets: Sequence[np.ndarray], values: np.ndarray, C: float, epsilon: float) -> list[FirstStage]:
        problems = (regression(rows, values[rows], np.full(len(rows), C), epsilon) for rows in row_sets)
        return [self._stage([solution]) for solution in self._shared.solve(problems, len(row_sets))]


class ReducedStages:
    def __init__(self, X: np.ndarray, settings: Settings, resources: Resources) -> None:
        self._X, self._settings, self._resources = X, settings, resources

    def fit(self, row_sets: Sequence[np.ndarray], targets: Targets, C: float) -> list[FirstStage]:
        settings = self._settings
        solver = ReducedSet(C, settings.gamma, settings.centres, settings.epochs, settings.seed, settings.rank)

        def stage(training: np.ndarray) -> FirstStage:
            machine, threads = (
                solver.fit(self._X, targets(training), self._resources, training),
                self._resources.thread_count(),
            )
            return FirstStage(lambda rows: machine.outputs(self._X, threads, rows), lambda: machine)

        return [stage(rows) for rows in tqdm(row_sets, "models", delay=3, leave=False, disable=None)]
