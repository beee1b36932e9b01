"""Training and cross-validating a per-protein task.

Scaling, C and gamma, the jury, the combiner and the calibration all come from inner folds of the training proteins.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np

from ..features.codings import Coding
from ..svm.kernels import Kernel, Matrix, single, squared_norms
from ..svm.least_squares import LeastSquares
from ..svm.problems import Problem, Solution, classification
from ..svm.progress import counted
from ..svm.resources import Resources
from ..svm.solver import SharedKernel
from .calibration import fit_logits, fit_slopes
from .first_stage import MOST_WEIGHT, side_weights
from .folds import inner_folds
from .kinds import task_of
from .panel import Ballot, Linear, Panel, Radial, weigh_length
from .residues import Chains
from .settings import Settings

__all__ = ["cross_validate_panel", "train_panel"]

Choice = TypeVar("Choice")

INNER_FOLDS, TOLERANCE = 5, 0.01
LINEAR_COSTS, RBF_COSTS = (1.0, 3.0, 10.0), (3.0, 20.0)
WIDTHS = (0.5, 1.2)  # gamma times the mean squared distance between proteins
MOST_FULLY_SEARCHED = 3000  # with more proteins, one inner fold is enough to choose by
JURY_SIZE, COMBINER_COST, COMBINER_RIVALS = 12, 0.01, 30
MOST_COMPARISONS = 10_000
LEAST_LENGTH_SPREAD = 0.05  # so that lengths which hardly differ are not blown up


@dataclass(frozen=True, eq=False)
class _Fitted:
    machine: Radial | Linear
    held_out: np.ndarray  # the outputs of each training protein, from SVMs that did not see it
    merit: float


class _CodingTrainer:
    def __init__(self, chains: Chains, folds: np.ndarray, settings: Settings, resources: Resources) -> None:
        self.chains, self.folds, self.settings, self.resources = chains, folds, settings, resources
        self.task, self.rows = task_of(settings), np.arange(len(folds))
        labels = chains.labels(self.task.label)
        self.classes = np.searchsorted(settings.classes, labels) if settings.classes else labels
        self.targets = self.task.targets(chains, self.rows)

    def fit(self, name: str, X: Matrix) -> _Fitted:
        ballot = Ballot(self.settings, name)
        return self._linear(ballot, X) if Coding.named(name).is_embedding else self._radial(ballot, X)

    def _linear(self, ballot: Ballot, X: np.ndarray) -> _Fitted:
        settings, X = self.settings, single(X)
        spread = X.std(axis=0)
        scaler = Linear(X.mean(axis=0), spread + 0.01 * spread.mean() + 1e-6, np.zeros(0), np.zeros(0))
        weights = _row_weights(self.classes, settings)
        # Among many classes an output is 0 for the rest, and calibration learns how much a class's size counts.
        targets = (self.targets > 0).astype(np.float32) if ballot.count > 2 else self.targets
        intercept = np.average(targets, axis=0, weights=weights) * (ballot.count <= 2)
        solver = LeastSquares(scaler.scaled(X), targets - intercept, weights)
        costs = [settings.C] if settings.C else LINEAR_COSTS
        C, held_out, merit = self._search(ballot, costs, lambda C, is_held: solver.held_out(is_held, C) + intercept)
        rounded = np.ascontiguousarray(solver.weights(C), np.float16).astype(np.float32)  # as a model file holds them
        return _Fitted(replace(scaler, weights=rounded, intercept=intercept), held_out, merit)

    def _radial(self, ballot: Ballot, X: Matrix) -> _Fitted:
        settings = self.settings
        runs, lengths = _mean_squared_distance(X[:, :-1]) + 1e-9, _mean_squared_distance(X[:, -1:])
        length_weight = float(np.sqrt(settings.length_share * runs / max(lengths, LEAST_LENGTH_SPREAD)))
        X, costs = weigh_length(X, length_weight), [settings.C] if settings.C else RBF_COSTS
        gammas = [settings.gamma] if settings.gamma else [width / runs for width in WIDTHS]
        largest = max(costs) * (MOST_WEIGHT if settings.balanced else 1)
        resources = replace(self.resources, memory_mb=self.resources.budget_bytes() / 2**20 / len(gammas))
        solvers = [SharedKernel(X, Kernel("rbf", gamma), largest, resources, TOLERANCE) for gamma in gammas]

        def outputs(choice: tuple[SharedKernel, float], is_held: np.ndarray) -> np.ndarray:
            return choice[0].outputs(self._solve(*choice, ballot, self.rows[~is_held]), self.rows[is_held])

        (solver, C), held_out, merit = self._search(ballot, list(product(solvers, costs)), outputs)
        return _Fitted(
            Radial(length_weight, solver.machine(self._solve(solver, C, ballot, self.rows))), held_out, merit
        )

    def _search(
        self, ballot: Ballot, choices: Sequence[Choice], outputs: Callable[[Choice, np.ndarray], np.ndarray]
    ) -> tuple[Choice, np.ndarray, float]:
        """The best choice, its outputs for each protein when held out, and their merit."""

        def held_out(choice: Choice, tested: np.ndarray) -> np.ndarray:
            found = np.zeros((len(self.rows), len(ballot.pairs) or self.targets.shape[1]), np.float32)
            for fold in tested:
                found[self.folds == fold] = outputs(choice, self.folds == fold)
            return found

        searched = np.unique(self.folds)[: None if len(self.rows) <= MOST_FULLY_SEARCHED else 1]
        tried = {choice: held_out(choice, searched) for choice in choices}
        best = max(tried, key=lambda choice: self._merit(ballot, tried[choice], np.isin(self.folds, searched)))
        complete = tried[best] + held_out(best, np.setdiff1d(self.folds, searched))
        return best, complete, self._merit(ballot, complete, np.ones(len(self.rows), bool))

    def _questions(self, ballot: Ballot, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if not ballot.is_paired:
            yield from ((rows, signs > 0) for signs in self.targets[rows].T)
        members = self.classes[rows] == np.arange(ballot.count * ballot.is_paired)[:, None]
        for first, second in ballot.pairs:
            # If the training rows have neither class, the second wins.
            either = members[first] | members[second]
            yield (rows[either], members[first, either]) if either.any() else (rows[:1], np.zeros(1, bool))

    def _solve(self, solver: SharedKernel, C: float, ballot: Ballot, rows: np.ndarray) -> list[Solution]:
        def problem(some: np.ndarray, is_positive: np.ndarray) -> Problem:
            return classification(some, is_positive, C * side_weights(is_positive) if self.settings.balanced else C)

        return solver.solve(problem(*question) for question in self._questions(ballot, rows))

    def _merit(self, ballot: Ballot, outputs: np.ndarray, where: np.ndarray) -> float:
        if not self.settings.classes:
            return self.task.merit(outputs[where], self.chains, self.rows[where])
        is_right = ballot.votes(outputs[where]).argmax(axis=1) == self.classes[where]
        return float(np.average(is_right, weights=_row_weights(self.classes[where], self.settings)))


def _mean_squared_distance(X: Matrix) -> float:
    return max(0.0, 2 * float(squared_norms(X).mean() - np.square(X.mean(axis=0)).sum()))


def _row_weights(classes: np.ndarray, settings: Settings) -> np.ndarray:
    if not settings.balanced:
        return np.ones(len(classes))
    counts = np.bincount(classes)
    return len(classes) / (np.count_nonzero(counts) * counts[classes])


def _combiner(margins: np.ndarray, classes: np.ndarray, resources: Resources) -> np.ndarray:
    """A linear SVM that ranks each protein's class above its rivals, by the codings' margins.

    All classes share its weights, so a few hundred proteins are enough. `margins` is (proteins, classes, codings).
    """
    rows, total = np.arange(len(classes)), margins.sum(axis=2)
    total[rows, classes] = -np.inf
    rivals = np.argsort(-total, axis=1)[:, : min(COMBINER_RIVALS, total.shape[1] - 1)]
    gaps = (margins[rows, classes][:, None] - margins[rows[:, None], rivals]).reshape(-1, margins.shape[2])
    gaps = gaps[np.random.default_rng(0).permutation(len(gaps))[:MOST_COMPARISONS]]
    both = np.arange(2 * len(gaps))
    solver = SharedKernel(np.vstack([gaps, -gaps]), Kernel("linear"), COMBINER_COST, resources, TOLERANCE)
    machine = solver.machine(solver.solve([classification(both, both < len(gaps), COMBINER_COST)]))
    return np.ravel(machine.centres.T @ machine.coef)


def train_panel(
    chains: Chains, X: dict[str, Matrix], settings: Settings, resources: Resources
) -> tuple[Panel, np.ndarray]:
    """The panel and its readout."""
    labels = chains.labels(settings.task)
    folds = inner_folds(chains.proteins, INNER_FOLDS, settings.seed, labels if settings.classes else None)
    trainer = _CodingTrainer(chains, folds, settings, resources)
    fitted = {name: trainer.fit(name, X[name]) for name in settings.codings}
    jury = tuple(sorted(fitted, key=lambda name: -fitted[name].merit)[:JURY_SIZE])
    machines, equal = {name: each.machine for name, each in fitted.items()}, np.isin(list(fitted), jury) / len(jury)
    if not settings.classes:
        return Panel(settings, machines, jury, equal, np.zeros(0)), trainer.task.learn_readout(
            chains, trainer.rows, None
        )
    held_out, classes = {name: each.held_out for name, each in fitted.items()}, trainer.classes
    lengths = np.array([np.full(len(settings.classes), chains.codes.max()), np.ones(len(settings.classes), int)])
    np.minimum.at(lengths[0], classes, chains.codes)
    np.maximum.at(lengths[1], classes, chains.codes)
    panel = Panel(settings, machines, jury, equal, lengths)
    if len(fitted) > 1:
        margins = np.stack([Ballot(settings, name).margins(held_out[name]) for name in jury], axis=2)
        weights = dict(zip(jury, _combiner(margins, classes, resources), strict=True))
        panel = replace(panel, combiner=np.array([weights.get(name, 0) for name in fitted]))
    return panel, _calibrate(panel, panel.combine(held_out), classes)


def _calibrate(panel: Panel, margins: np.ndarray, classes: np.ndarray) -> np.ndarray:
    is_real = ~panel.is_shuffled[classes]
    readout = fit_slopes(
        margins[is_real], classes[is_real], _row_weights(classes[is_real], panel.settings), panel.is_unknown
    )
    if panel.is_shuffled.any():
        gate = fit_logits(
            margins[:, panel.is_shuffled], np.where(is_real, "real", "shuffled"), ("real", "shuffled"), False
        )
        readout[:, panel.is_shuffled] = gate[:, 1:] - gate[:, :1]
    return readout


def cross_validate_panel(
    chains: Chains, X: dict[str, Matrix], folds: np.ndarray, settings: Settings, resources: Resources
) -> tuple[dict[int, np.ndarray], dict[str, np.ndarray]]:
    """Each fold's scores, and the predictions of the codings and the jury for all proteins."""
    scores, rivals = {}, []
    for fold in counted(range(folds.max() + 1), lambda _: 1, folds.max() + 1, "folds"):
        training, tested = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        part = Chains([chains.proteins[row] for row in training.tolist()])
        panel, readout = train_panel(part, _taken(X, training), settings, resources)
        outputs = panel.outputs(_taken(X, tested))
        scores[fold] = panel.scores(panel.combine(outputs), chains.codes[tested], readout)
        rivals.append(panel.rivals(outputs, readout))
    order = np.argsort(np.argsort(folds, kind="stable"))
    return scores, {name: np.concatenate([each[name] for each in rivals])[order] for name in rivals[0]}


def _taken(X: dict[str, Matrix], rows: Sequence[int] | np.ndarray) -> dict[str, Matrix]:
    return {name: matrix[rows] for name, matrix in X.items()}
