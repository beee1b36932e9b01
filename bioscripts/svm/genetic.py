"""The genetic search for C and gamma of Chen, Wang and Lee (2004), on DEAP."""

import random
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .plan import Pair

__all__ = ["evolve"]

BITS = 10  # for each of the two
POPULATION, CROSSOVER, MUTATION = 20, 0.8, 0.05
LOG2_GAMMA = (-15, 3)  # the paper gives no range; this is the one that LIBSVM's guide searches


def _pair(bits: Sequence[int]) -> Pair:
    cost, width = (int("".join(map(str, half)), 2) for half in (bits[:BITS], bits[BITS:]))
    return float(cost + 1), float(2 ** np.interp(width, (0, 2**BITS - 1), LOG2_GAMMA))


def evolve(score: Callable[[list[Pair]], Iterable[float]], generations: int, seed: int) -> dict[Pair, float]:
    """The score of every pair that was tried, where higher is better. No pair is scored twice.

    `score` takes a generation's new pairs together, so that those with one gamma can share a kernel.
    """
    from deap import algorithms, base, tools  # not needed by a grid search

    class Merit(base.Fitness):
        weights = (1.0,)

    class Genome(list):
        def __init__(self, bits: Iterable[int]) -> None:
            super().__init__(bits)
            self.fitness = Merit()

    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=MUTATION)
    scores: dict[Pair, float] = {}
    # DEAP draws from the global generator, which is not ours to keep.
    outer_state = random.getstate()
    random.seed(seed)
    try:
        population = [Genome(random.choices((0, 1), k=2 * BITS)) for _ in range(POPULATION)]
        for _ in range(generations):
            if new := [pair for pair in dict.fromkeys(map(_pair, population)) if pair not in scores]:
                scores |= zip(new, score(new), strict=True)
            for genome in population:
                genome.fitness.values = (np.nan_to_num(scores[_pair(genome)], nan=-np.inf),)
            parents = tools.selTournament(population, POPULATION - 1, tournsize=2)
            population = tools.selBest(population, 1) + algorithms.varAnd(parents, toolbox, CROSSOVER, 1.0)
    finally:
        random.setstate(outer_state)
    return scores
