"""Training and cross-validating a per-residue task.

The second stage and the calibration learn only from outputs for chains that the stage before them did not
see. In cross-validation, none of those stages has seen the test fold either.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from tqdm import tqdm

from ..features.windows import window_weights, windows
from ..svm.kernels import Kernel, KernelMachine
from ..svm.problems import classification
from ..svm.reduced import EPOCHS, ReducedSet
from ..svm.resources import Resources
from ..svm.solver import SharedKernel
from .folds import assign_folds
from .predictor import TASKS, Predictor, SecondStage
from .residues import Residues, is_known
from .settings import Settings

__all__ = ["Trainer"]

INNER_FOLDS = 4
# With this many folds, the other folds serve as inner ones: two test folds then share each inner model.
SHARED_FOLDS = range(INNER_FOLDS, 11)
SECOND_WEIGHTS = window_weights(15, 0.5)
SECOND_C, SECOND_GAMMA, SECOND_CENTRES = 1.0, 0.005, 256


@dataclass(frozen=True)
class _FirstStage:
    outputs: Callable[[np.ndarray], np.ndarray]  # of rows of the training matrix
    machine: Callable[[], KernelMachine]


class _Rows:
    """Some rows of a matrix, which a copy would double."""

    def __init__(self, X: np.ndarray, rows: np.ndarray) -> None:
        self.X, self.rows, self.shape = X, rows, (len(rows), X.shape[1])

    def __getitem__(self, chosen: slice | np.ndarray) -> np.ndarray:
        return self.X[self.rows[chosen]]


class Trainer:
    """`X` has a row for each residue, labelled or not. Sets of chains are boolean arrays over the proteins."""

    def __init__(self, residues: Residues, X: np.ndarray, settings: Settings, resources: Resources) -> None:
        self.residues, self.X, self.settings, self.resources = residues, X, settings, resources
        self.task, self.threads = TASKS[settings.task], resources.thread_count()
        self.targets = self.task.targets(residues, settings)
        self.is_labelled = is_known(residues.labels(self.task.label))

    def train(self, dataset_name: str) -> Predictor:
        everything = np.ones(len(self.residues.proteins), bool)
        inner = self._inner_sets(everything, None)
        first, *inner_stages = self._first_stages([everything, *(~held for held in inner)])
        second, readout = self._later_stages(everything, inner, inner_stages)
        size = {"proteins": len(everything), "residues": int(self.is_labelled.sum())}
        return Predictor(self.settings, first.machine(), second, readout, {"dataset": dataset_name, **size})

    def cross_validate(self, folds: np.ndarray) -> np.ndarray:
        """Each residue's scores, from a model trained without its fold."""
        training = [folds != fold for fold in np.unique(folds)]
        inner = [self._inner_sets(chains, folds if len(training) in SHARED_FOLDS else None) for chains in training]
        sets = [[chains, *(chains & ~held for held in helds)] for chains, helds in zip(training, inner, strict=True)]
        stages = iter(self._first_stages([chains for group in sets for chains in group]))
        tested, scores = [], []
        for chains, helds in zip(tqdm(training, "folds", delay=3, leave=False, disable=None), inner, strict=True):
            first, *inner_stages = (next(stages) for _ in range(1 + len(helds)))
            second, readout = self._later_stages(chains, helds, inner_stages)
            rows = self._rows(~chains)
            outputs = first.outputs(rows)
            if second:
                outputs = second.outputs(outputs, self._segments(rows), self.threads)
            tested.append(rows)
            scores.append(self.task.scores(outputs, self.residues.codes[rows], readout))
        return np.vstack(scores)[np.argsort(np.concatenate(tested))]

    def _rows(self, chains: np.ndarray) -> np.ndarray:
        return np.flatnonzero(chains[self.residues.chains])

    def _segments(self, rows: np.ndarray) -> np.ndarray:
        return np.unique(self.residues.segments[rows], return_inverse=True)[1]

    def _inner_sets(self, chains: np.ndarray, folds: np.ndarray | None) -> list[np.ndarray]:
        """The parts of the training chains that are held out in turn. Calibration alone needs only one."""
        if not (self.settings.second_stage or self.task.is_calibrated):
            return []
        if folds is None:
            folds = np.full(len(chains), -1)
            folds[chains] = assign_folds(
                list(compress(self.residues.proteins, chains)), INNER_FOLDS, self.settings.seed
            )
        parts = [folds == fold for fold in np.unique(folds[chains])]
        return parts if self.settings.second_stage else parts[:1]

    def _first_stages(self, sets: Sequence[np.ndarray]) -> list[_FirstStage]:
        """The first stage for each set of training chains. Equal sets are trained once."""
        distinct = {chains.tobytes(): chains for chains in sets}
        train = self._reduced_stages if self.settings.centres else self._exact_stages
        stages = dict(zip(distinct, train([self._rows(chains) for chains in distinct.values()]), strict=True))
        return [stages[chains.tobytes()] for chains in sets]

    def _exact_stages(self, row_sets: list[np.ndarray]) -> list[_FirstStage]:
        C, outputs = self.settings.C, self.targets.shape[1]
        shared = SharedKernel(self.X, Kernel("rbf", self.settings.gamma), C, self.resources, self.settings.tolerance)
        problems = (
            classification(rows[signs != 0], signs[signs != 0] > 0, C)
            for rows in row_sets
            for signs in self.targets[rows].T
        )
        solutions = shared.solve(problems, len(row_sets) * outputs)

        def stage(first: int) -> _FirstStage:
            own = solutions[first : first + outputs]
            return _FirstStage(lambda rows: shared.outputs(own, rows), lambda: shared.machine(own))

        return [stage(first) for first in range(0, len(solutions), outputs)]

    def _reduced_stages(self, row_sets: list[np.ndarray]) -> list[_FirstStage]:
        settings = self.settings
        solver = ReducedSet(settings.C, settings.gamma, settings.centres, EPOCHS, settings.seed)

        def stage(training: np.ndarray) -> _FirstStage:
            machine = self._fit_reduced(solver, self.X, self.targets, training[self.is_labelled[training]])
            return _FirstStage(lambda rows: machine.outputs(self.X, self.threads, rows), lambda: machine)

        return [stage(rows) for rows in tqdm(row_sets, "models", delay=3, leave=False, disable=None)]

    def _fit_reduced(self, solver: ReducedSet, X: np.ndarray, targets: np.ndarray, rows: np.ndarray) -> KernelMachine:
        return solver.fit(_Rows(X, rows), targets[rows], self.resources)

    def _later_stages(
        self, chains: np.ndarray, inner: list[np.ndarray], inner_stages: list[_FirstStage]
    ) -> tuple[SecondStage | None, np.ndarray]:
        if not inner:
            rows = self._rows(chains)
            return None, self.task.learn_readout(self.residues, rows[self.is_labelled[rows]], None)
        rows = self._rows(np.any(inner, axis=0))
        outputs = np.empty((len(rows), self.targets.shape[1]))
        parts = [held[self.residues.chains[rows]] for held in inner]
        for part, stage in zip(parts, inner_stages, strict=True):
            outputs[part] = stage.outputs(rows[part])
        second, labelled = None, self.is_labelled[rows]
        if self.settings.second_stage:
            X, targets = windows(outputs, self._segments(rows), SECOND_WEIGHTS), self.targets[rows]
            solver = ReducedSet(SECOND_C, SECOND_GAMMA, SECOND_CENTRES, seed=self.settings.seed)
            second = SecondStage(SECOND_WEIGHTS, self._fit_reduced(solver, X, targets, np.flatnonzero(labelled)))
            for half in (np.any(parts[0::2], axis=0), np.any(parts[1::2], axis=0)):
                machine = self._fit_reduced(solver, X, targets, np.flatnonzero(labelled & ~half))
                outputs[half] = machine.outputs(X, self.threads, np.flatnonzero(half))
        return second, self.task.learn_readout(self.residues, rows[labelled], outputs[labelled])
