"""95% intervals by resampling whole chains, because the residues of one chain are not independent."""

from collections.abc import Mapping

import numpy as np

__all__ = ["Bootstrap", "Figure", "estimate", "figure_columns", "ratio"]

RESAMPLES = 1000
MOST_UNITS = 4000  # more chains are resampled in random bundles, which gives the same intervals in fixed memory

Figure = np.ndarray  # element 0 is measured on the data, the others on the resamples


def ratio(numerator: Figure, denominator: Figure) -> Figure:
    return numerator / np.where(denominator > 0, denominator, np.nan)


class Bootstrap:
    """Sums over residues, for the data and for each resample. Every figure is a function of such sums."""

    def __init__(self, chains: np.ndarray, seed: int) -> None:
        present, self.chains = np.unique(chains, return_inverse=True)
        random, self.count = np.random.default_rng(seed), min(len(present), MOST_UNITS)
        if (count := self.count) < len(present):
            self.chains = (random.permutation(len(present)) % count)[self.chains]
        draws = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)
        self._draws = np.vstack([np.ones(count), draws])

    def total(self, values: np.ndarray) -> Figure:
        return self.total_by_chain(np.bincount(self.chains, values, self.count))

    def total_by_chain(self, values: np.ndarray) -> Figure:
        return self._draws @ values

    def totals(self, groups: np.ndarray, count: int, values: np.ndarray | None = None) -> Figure:
        """A column for each of `count` groups: its rows, or the sum of their values."""
        sums = np.bincount(self.chains * count + groups, values, self.count * count)
        return self.total_by_chain(sums.reshape(-1, count))

    def mean(self, values: np.ndarray, where: np.ndarray | None = None) -> Figure:
        where = np.ones(len(values), bool) if where is None else where
        return ratio(self.total(values * where), self.total(where))

    def percent(self, is_true: np.ndarray, where: np.ndarray | None = None) -> Figure:
        return 100 * self.mean(is_true, where)

    def correlation(self, first: np.ndarray, second: np.ndarray, where: np.ndarray | None = None) -> Figure:
        """Pearson's r. For two yes-or-no arrays it is Matthews's coefficient."""

        def covariance(one: np.ndarray, other: np.ndarray) -> Figure:
            return self.mean(one * other, where) - self.mean(one, where) * self.mean(other, where)

        # In standard units, so that rounding is told from spread on any scale.
        first, second = ((each - each.mean()) / (each.std() or 1) for each in (first, second))
        spread = covariance(first, first).round(9) * covariance(second, second).round(9)
        return ratio(covariance(first, second), np.sqrt(np.maximum(spread, 0)))


def estimate(figure: Figure) -> dict[str, float]:
    """The value and its interval, NaN where undefined."""
    defined = figure[1:][~np.isnan(figure[1:])]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return {"value": float(figure[0]), "low": float(low), "high": float(high)}


def figure_columns(figures: Mapping[str, Figure]) -> dict[str, float]:
    """Cells of a table's row: ``name``, ``name_low`` and ``name_high`` for each figure."""
    return {
        name if part == "value" else f"{name}_{part}": value
        for name, figure in figures.items()
        for part, value in estimate(figure).items()
    }
