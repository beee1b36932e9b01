"""Choosing C and gamma for a per-residue task, inside each training fold."""

from functools import partial
from itertools import product

import numpy as np

from ..svm.genetic import evolve
from ..svm.plan import Pair, Search
from .training import Trainer

__all__ = ["run_search"]

GRID_FACTORS = (0.25, 0.5, 1, 2, 4)  # the default grid, as multiples of the method's own C and gamma


def run_search(search: Search, trainer: Trainer, folds: np.ndarray, share: slice) -> list[dict[Pair, float]]:
    """The merit of each pair that was tried: within the training chains of each fold, then within all.

    A grid is shared out by gamma, as each has its own kernel; a genetic search, by training set.
    """
    settings = trainer.settings
    training = [*(folds != fold for fold in np.unique(folds)), np.ones(len(folds), bool)]

    def score(chains: np.ndarray, pairs: list[Pair]) -> np.ndarray:
        return trainer.merits(pairs, [chains], folds)[:, 0]

    if search.kind == "genetic":
        mine = range(len(training))[share]
        return [
            evolve(partial(score, chains), search.generations, settings.seed) if at in mine else {}
            for at, chains in enumerate(training)
        ]
    costs = search.costs or [settings.C * factor for factor in GRID_FACTORS]
    pairs = list(product(costs, (search.gammas or [settings.gamma * factor for factor in GRID_FACTORS])[share]))
    return [dict(zip(pairs, column.tolist(), strict=True)) for column in trainer.merits(pairs, training, folds).T]
