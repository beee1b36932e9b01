"""What a search for C and gamma is to try."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

__all__ = ["GENERATIONS", "LEAVE_ONE_OUT", "Pair", "Search", "best_pair"]

Pair = tuple[float, float]  # C, gamma

GENERATIONS = 10
LEAVE_ONE_OUT = 0  # in place of a number of folds


@dataclass(frozen=True)
class Search:
    """`kind` is ``grid`` or ``genetic``. Empty `costs` or `gammas` leave that axis of the grid to its default."""

    kind: str = "grid"
    costs: Sequence[float] = ()
    gammas: Sequence[float] = ()
    generations: int = GENERATIONS


def best_pair(scores: dict[Pair, float]) -> Pair:
    return max(scores, key=lambda pair: -math.inf if math.isnan(scores[pair]) else scores[pair])
