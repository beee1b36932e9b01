"""Choosing C and gamma for a per-residue task, inside each training fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ..svm.genetic import Pair, evolve

if TYPE_CHECKING:
    from .training import Trainer

__all__ = ["Search"]

# The grid's default, as multiples of the method's own C and gamma.
COST_FACTORS, GAMMA_FACTORS = (0.25, 0.5, 1, 2, 4), (0.25, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Search:
    kind: str  # grid or genetic
    costs: Sequence[float]
    gammas: Sequence[float]
    generations: int

    def run(self, trainer: "Trainer", folds: np.ndarray) -> list[dict[Pair, float]]:
        """The merit of each pair that was tried: within the training chains of each fold, then within all."""
        settings = trainer.settings
        training = [*(folds != fold for fold in np.unique(folds)), np.ones(len(folds), bool)]
        if self.kind == "genetic":

            def score(chains: np.ndarray, pairs: list[Pair]) -> np.ndarray:
                return trainer.merits(pairs, [chains], folds)[:, 0]

            return [evolve(partial(score, chains), self.generations, settings.seed) for chains in training]
        costs = self.costs or [settings.C * factor for factor in COST_FACTORS]
        pairs = list(product(costs, self.gammas or [settings.gamma * factor for factor in GAMMA_FACTORS]))
        return [dict(zip(pairs, column.tolist(), strict=True)) for column in trainer.merits(pairs, training, folds).T]
