"""Figures and tables for labels that are numbers."""

from itertools import pairwise

import numpy as np

from .bootstrap import Figure, figure_columns
from .scored import Evaluation, Scored, Table

__all__ = ["Errors", "evaluate_quantity"]

CELLS = 20


class Errors:
    def __init__(self, scored: Scored, label: str) -> None:
        self.bootstrap, self.unit = scored.bootstrap, scored.residues.unit
        self.observed, self.predicted = scored.observed(label), scored.predicted[label]

    def figures(self, where: np.ndarray | None = None, predicted: np.ndarray | None = None) -> dict[str, Figure]:
        predicted = self.predicted if predicted is None else predicted
        return {
            "mae": self.bootstrap.mean(np.abs(predicted - self.observed), where),
            "r": self.bootstrap.correlation(predicted, self.observed, where),
        }

    def row(self, where: np.ndarray) -> dict[str, float]:
        """How many rows a group has, and its error."""
        figures = {
            "percent": self.bootstrap.percent(where),
            "mae": self.bootstrap.mean(np.abs(self.predicted - self.observed), where),
            "observed": self.bootstrap.mean(self.observed, where),
            "predicted": self.bootstrap.mean(self.predicted, where),
        }
        return {self.unit: int(where.sum()), **figure_columns(figures)}

    def rows(self, column: str, groups: dict[str, np.ndarray]) -> list[dict]:
        return [{column: name, **self.row(where)} for name, where in groups.items()]

    def density(self, low: float, high: float) -> Table:
        """Rows counted by observed and predicted value."""
        edges = np.linspace(low, high if high > low else low + 1, CELLS + 1)
        observed, predicted = np.clip([self.observed, self.predicted], low, high)
        counts = np.histogram2d(observed, predicted, edges)[0]
        middles = ((edges[1:] + edges[:-1]) / 2).tolist()
        rows = [
            {"observed": middles[across], "predicted": middles[up], self.unit: int(count)}
            for (across, up), count in np.ndenumerate(counts)
        ]
        return Table("density", "Predicted against observed", rows, ("density", self.unit), is_printed=False)


def evaluate_quantity(scored: Scored) -> Evaluation:
    errors = Errors(scored, scored.task.label)
    edges = np.unique(np.percentile(errors.observed, range(0, 101, 20)))
    fifth = np.searchsorted(edges[1:-1], errors.observed)
    ranges = {f"{low:.4g} to {high:.4g}": fifth == at for at, (low, high) in enumerate(pairwise(edges))}
    methods = {
        **{name: values[scored.rows] for name, values in scored.held_out.baselines.items()},
        "Cabins": errors.predicted,
    }
    rows = [{"method": name, **figure_columns(errors.figures(predicted=values))} for name, values in methods.items()]
    tables = [
        Table("methods", "Each method", rows),
        Table("by_range", "Error by observed value", errors.rows("range", ranges), ("bars", "range", "mae")),
        errors.density(*np.percentile(errors.observed, [0.5, 99.5])),
    ]
    return Evaluation(errors.figures(), tables, {name: errors.figures(where) for name, where in scored.subsets.items()})
