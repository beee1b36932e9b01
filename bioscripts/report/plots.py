"""ROC curves, heat maps of a search, and decision boundaries, in colours that suit colour-blind readers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from sklearn.metrics import auc, roc_curve

from ..io.files import atomic_path
from ..svm.plan import Pair
from .colours import COLOURS

__all__ = ["plot_boundary", "plot_roc", "plot_search"]

MOST_IN_LEGEND, MOST_ANNOTATED_CELLS, MESH = 14, 150, 300


@contextmanager
def _plot(path: Path) -> Iterator[Axes]:
    # Users' labels are text, even if they hold dollar signs.
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(6.4, 5), dpi=150, layout="constrained")
        yield figure.add_subplot()
        with atomic_path(path) as temporary:
            figure.savefig(temporary, format=path.suffix[1:].lower())


def plot_roc(observed: np.ndarray, scores: np.ndarray, classes: Sequence[Any], path: Path) -> None:
    """One curve for each class against the rest; `scores` has a column for each. Two classes need one curve."""
    styles = cycle((colour, line) for line in ("-", "--") for colour in COLOURS)
    with _plot(path) as axes:
        curves, labels = [], []
        for column in range(len(classes) == 2, len(classes)):
            false, true, _ = roc_curve(observed == classes[column], scores[:, column])
            colour, line = next(styles)
            curves += axes.plot(false, true, color=colour, linestyle=line)
            labels.append(f"{classes[column]} (area {auc(false, true):.3f})")
        axes.plot([0, 1], [0, 1], color="0.7", linestyle=":")
        axes.set(xlabel="False positive rate", ylabel="True positive rate", title="ROC of held-out rows", aspect=1)
        if len(curves) <= MOST_IN_LEGEND:
            axes.legend(curves, labels, loc="lower right")


def plot_search(results: dict[Pair, float], chosen: Pair, measure: str, path: Path) -> None:
    """The `measure` of each candidate: a heat map for a full grid, else points. Brighter is better."""
    (costs, gammas), values, best = np.transpose(list(results)), list(results.values()), list(results).index(chosen)
    rows, row_of = np.unique(costs, return_inverse=True)
    columns, column_of = np.unique(gammas, return_inverse=True)
    colours, is_error = ("viridis_r", True) if measure == "MAE" else ("viridis", False)
    ring: dict[str, Any] = {"s": 900, "facecolors": "none", "edgecolors": COLOURS[1], "linewidths": 2}
    with _plot(path) as axes:
        shown: Any
        if len(values) == len(rows) * len(columns):
            grid = np.empty((len(rows), len(columns)))
            grid[row_of, column_of] = values
            shown = axes.imshow(grid, colours, origin="lower", aspect="auto")
            axes.set_xticks(range(len(columns)), [f"{gamma:.3g}" for gamma in columns], rotation=30)
            axes.set_yticks(range(len(rows)), [f"{cost:g}" for cost in rows])
            for (row, column), value in np.ndenumerate(grid) if grid.size <= MOST_ANNOTATED_CELLS else ():
                is_bright = (shown.norm(value) > 0.5) != is_error
                axes.text(
                    column, row, f"{value:.3g}", ha="center", va="center", size=8, color="k" if is_bright else "w"
                )
            axes.scatter(column_of[best], row_of[best], **ring)
        else:
            shown = axes.scatter(np.log2(gammas), costs, c=values, cmap=colours)
            axes.scatter(np.log2(gammas[best]), costs[best], **{**ring, "s": 200})
        axes.set(xlabel="gamma" if axes.images else "log2 of gamma", ylabel="C")
        axes.set_title("Search on all rows (the ring marks the choice)")
        axes.figure.colorbar(shown, label=measure)


def plot_boundary(fit: Any, X: np.ndarray, y: np.ndarray, names: Sequence[str], path: Path) -> None:
    """The regions of a classifier of two features, or of a pipeline that ends in one, and its support vectors."""
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    margin = np.where(high > low, 0.08 * (high - low), 1)
    across, up = np.meshgrid(*np.linspace(low - margin, high + margin, MESH).T)
    regions = np.searchsorted(fit.classes_, fit.predict(np.column_stack([across.ravel(), up.ravel()])))
    colours = [COLOURS[index % len(COLOURS)] for index in range(len(fit.classes_))]
    support = getattr(fit[-1] if hasattr(fit, "steps") else fit, "support_", [])
    with _plot(path) as axes:
        palette: dict[str, Any] = {"cmap": ListedColormap(colours), "vmin": -0.5, "vmax": len(colours) - 0.5}
        extent = (across.min(), across.max(), up.min(), up.max())
        axes.imshow(regions.reshape(MESH, MESH), origin="lower", extent=extent, aspect="auto", alpha=0.15, **palette)
        marks = [
            axes.scatter(X[y == name, 0], X[y == name, 1], s=16, color=colour, marker=marker)
            for name, colour, marker in zip(fit.classes_, colours, cycle("os^Dv"), strict=False)
        ]
        if len(support):
            marks.append(
                axes.scatter(X[support, 0], X[support, 1], s=80, facecolors="none", edgecolors="k", linewidths=0.7)
            )
        axes.set(xlabel=names[0], ylabel=names[1], title="Decision boundary")
        if len(marks) <= MOST_IN_LEGEND:
            axes.legend(marks, [*map(str, fit.classes_), "support vector"][: len(marks)])
