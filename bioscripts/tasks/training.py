"""Training and cross-validating a per-residue task.

The second stage and the calibration learn only from outputs for chains that the stage before them did not
see. In cross-validation, none of those stages has seen the test fold either.
"""

from collections.abc import Sequence
from functools import partial
from itertools import compress, pairwise

import numpy as np
from tqdm import tqdm

from ..features.windows import window_weights, windows
from ..svm.plan import Pair
from ..svm.reduced import ReducedSet
from ..svm.resources import Resources
from .first_stage import ExactStages, FirstStage, ReducedStages, Targets
from .folds import inner_folds
from .kinds import task_of
from .predictor import Predictor, SecondStage, Stages
from .residues import Residues, is_known
from .settings import Settings

__all__ = ["Trainer"]

Readouts = dict[str, np.ndarray]

INNER_FOLDS = 4
# With this many folds, the other folds serve as inner ones: two test folds then share each inner model.
SHARED_FOLDS = range(INNER_FOLDS, 11)
SECOND_WEIGHTS = window_weights(15, 0.5)
SECOND_C, SECOND_GAMMA, SECOND_CENTRES = 1.0, 0.005, 256
# The regression baseline learns accessibility in these units. Both were chosen on 25PDB.
SVR_UNIT, SVR_EPSILON = 12.5, 0.2


class Trainer:
    """`X` has a row for each residue, labelled or not. Sets of chains are boolean arrays over the proteins."""

    def __init__(self, residues: Residues, X: np.ndarray, settings: Settings, resources: Resources) -> None:
        self.residues, self.X, self.settings, self.resources = residues, X, settings, resources
        self.task, self.threads = task_of(settings), resources.thread_count()
        # In one order, so that the stages are the same whichever of them is asked for.
        self._names = sorted([settings.task, *settings.companions])
        self._tasks = {name: task_of(settings.changed(task=name)) for name in self._names}
        self._is_known = {name: is_known(residues.labels(task.label)) for name, task in self._tasks.items()}
        self.is_labelled = np.any(list(self._is_known.values()), axis=0)
        labelled = np.flatnonzero(self.is_labelled)
        edges = np.cumsum([0, *(task.targets(residues, labelled).shape[1] for task in self._tasks.values())]).tolist()
        self._columns = {name: slice(*ends) for name, ends in zip(self._names, pairwise(edges), strict=True)}
        self._stages = self._new_stages(settings)

    def train(self) -> dict[str, Predictor]:
        """The task and its companions."""
        ((first, second, readouts),) = self._models([np.ones(len(self.residues.proteins), bool)], None)
        stages, predictors = Stages(tuple(stage.machine() for stage in first), second), {}
        for name, known in self._is_known.items():
            settings = self.settings.changed(task=name, companions=tuple(each for each in self._names if each != name))
            size = {"proteins": len(np.unique(self.residues.chains[known])), "residues": int(known.sum())}
            predictors[name] = Predictor(settings, stages, self._columns[name], readouts[name], size)
        return predictors

    def cross_validate(self, folds: np.ndarray, tested: Sequence[int]) -> dict[int, np.ndarray]:
        """For each tested fold, the scores of its residues, from a model trained on the other folds."""
        scores, name = {}, self.settings.task
        for fold, (first, second, readouts) in zip(
            tested, self._models([folds != fold for fold in tested], folds), strict=True
        ):
            rows = self._rows(folds == fold)
            outputs = np.mean([stage.outputs(rows) for stage in first], axis=0)
            if second:
                outputs = second.outputs(outputs, self._segments(rows), self.threads)
            scores[fold] = self.task.scores(outputs[:, self._columns[name]], self.residues.codes[rows], readouts[name])
        return scores

    def baselines(self, folds: np.ndarray) -> dict[str, np.ndarray]:
        """Held-out accessibility by support vector regression, on the kernel of the cabins."""
        if self.task.label != "rsa" or not isinstance(self._stages, ExactStages):
            return {}
        training = [self._labelled_rows(folds != fold) for fold in np.unique(folds)]
        stages = self._stages.regress(training, self.residues.labels("rsa") / SVR_UNIT, self.settings.C, SVR_EPSILON)
        rsa = np.empty(len(self.X))
        for fold, stage in zip(np.unique(folds), stages, strict=True):
            rows = self._rows(folds == fold)
            rsa[rows] = SVR_UNIT * stage.outputs(rows)[:, 0]
        return {"SVR on the same kernel": np.clip(rsa, 0, 100)}

    def merits(self, pairs: Sequence[Pair], training: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
        """How well the first stage does with each C and gamma, by cross-validation within each set of chains."""
        merits = np.empty((len(pairs), len(training)))
        parts = [self._parts(chains, folds) for chains in training]
        targets = partial(task_of(self.settings.changed(eight_states=False)).targets, self.residues)
        sets = [chains & ~held for chains, helds in zip(training, parts, strict=True) for held in helds]
        for gamma in tqdm(sorted({gamma for _, gamma in pairs}), "kernels", delay=3, leave=False, disable=None):
            costs = {index: C for index, (C, other) in enumerate(pairs) if other == gamma}
            stages = self._new_stages(self.settings.changed(C=max(costs.values()), gamma=gamma))
            for index, C in costs.items():
                fitted = iter(self._fit_distinct(stages, sets, targets, C, self.settings.task))
                for column, helds in enumerate(parts):
                    rows = [self._labelled_rows(held, self.settings.task) for held in helds]
                    outputs = np.vstack([next(fitted).outputs(each) for each in rows])
                    merits[index, column] = self.task.merit(outputs, self.residues, np.concatenate(rows))
            del stages, fitted  # or two kernels would be held at once
        return merits

    def _new_stages(self, settings: Settings) -> ExactStages | ReducedStages:
        return (ReducedStages if settings.centres else ExactStages)(self.X, settings, self.resources)

    def _rows(self, chains: np.ndarray) -> np.ndarray:
        return np.flatnonzero(chains[self.residues.chains])

    def _labelled_rows(self, chains: np.ndarray, task: str | None = None) -> np.ndarray:
        return np.flatnonzero(chains[self.residues.chains] & (self._is_known[task] if task else self.is_labelled))

    def _targets(self, training: np.ndarray) -> np.ndarray:
        return np.hstack([task.targets(self.residues, training) for task in self._tasks.values()])

    def _segments(self, rows: np.ndarray) -> np.ndarray:
        return np.unique(self.residues.segments[rows], return_inverse=True)[1]

    def _parts(self, chains: np.ndarray, folds: np.ndarray | None) -> list[np.ndarray]:
        """The inner folds of a set of training chains."""
        if folds is None or len(np.unique(folds)) not in SHARED_FOLDS:
            folds = np.full(len(chains), -1)
            folds[chains] = inner_folds(list(compress(self.residues.proteins, chains)), INNER_FOLDS, self.settings.seed)
        return [folds == fold for fold in np.unique(folds[chains])]

    def _fit_distinct(
        self,
        stages: ExactStages | ReducedStages,
        sets: Sequence[np.ndarray],
        targets: Targets,
        C: float,
        task: str | None = None,
    ) -> list[FirstStage]:
        """The first stage for each set of training chains. Equal sets are trained once."""
        distinct = {chains.tobytes(): chains for chains in sets}
        fitted = dict(
            zip(
                distinct,
                stages.fit([self._labelled_rows(chains, task) for chains in distinct.values()], targets, C),
                strict=True,
            )
        )
        return [fitted[chains.tobytes()] for chains in sets]

    def _models(
        self, training: Sequence[np.ndarray], folds: np.ndarray | None
    ) -> list[tuple[list[FirstStage], SecondStage | None, Readouts]]:
        """Both stages and the readouts, for each set of training chains."""
        # Learned projections differ enough that the mean of the inner models beats one model on all the chains.
        is_bagged = bool(self.settings.rank)
        # Calibration alone has few parameters, and needs only one inner fold.
        needed = None if self.settings.second_stage or is_bagged else int(self.task.is_calibrated)
        parts = [self._parts(chains, folds)[:needed] if needed != 0 else [] for chains in training]
        sets = [
            each
            for chains, helds in zip(training, parts, strict=True)
            for each in [chains, *(chains & ~held for held in helds)][is_bagged:]
        ]
        stages = iter(self._fit_distinct(self._stages, sets, self._targets, self.settings.C))
        models = []
        for chains, helds in zip(tqdm(training, "folds", delay=3, leave=False, disable=None), parts, strict=True):
            whole = [] if is_bagged else [next(stages)]
            inner = [next(stages) for _ in helds]
            if self.settings.second_stage or self.task.is_calibrated:
                models.append((whole or inner, *self._later_stages(helds, inner)))
            else:
                readout = self.task.learn_readout(self.residues, self._labelled_rows(chains), None)
                models.append((whole or inner, None, {self.settings.task: readout}))
        return models

    def _later_stages(self, helds: list[np.ndarray], inner: list[FirstStage]) -> tuple[SecondStage | None, Readouts]:
        rows, settings = self._rows(np.any(helds, axis=0)), self.settings
        second, labelled = None, self.is_labelled[rows]
        targets = self._targets(rows[labelled])[rows]
        outputs = np.empty(targets.shape, np.float32 if settings.rank else float)
        parts = [held[self.residues.chains[rows]] for held in helds]
        for part, stage in zip(parts, inner, strict=True):
            outputs[part] = stage.outputs(rows[part])
        if settings.second_stage:
            X = windows(outputs, self._segments(rows), SECOND_WEIGHTS)
            solver = ReducedSet(SECOND_C, SECOND_GAMMA, SECOND_CENTRES, settings.epochs, settings.seed, settings.rank)
            second = SecondStage(SECOND_WEIGHTS, solver.fit(X, targets, self.resources, np.flatnonzero(labelled)))
            for half in (np.any(parts[0::2], axis=0), np.any(parts[1::2], axis=0)):
                machine = solver.fit(X, targets, self.resources, np.flatnonzero(labelled & ~half))
                outputs[half] = machine.outputs(X, self.threads, np.flatnonzero(half))
        readouts = {}
        for name, task in self._tasks.items():
            known = self._is_known[name][rows]
            readouts[name] = task.learn_readout(self.residues, rows[known], outputs[known, self._columns[name]])
        return second, readouts
