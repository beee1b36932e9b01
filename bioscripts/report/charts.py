"""The plot that a table asks for."""

import io
import textwrap
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ..evaluate.scored import Table
from .colours import COLOURS

__all__ = ["chart"]

MOST_ANNOTATED = 12
STYLE = {
    "text.parse_math": False,  # users' labels are text, even if they hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "cabins",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
AXIS_NAMES = {
    "mae": "mean absolute error",
    "accuracy": "accuracy (%)",
    "expected": "predicted probability (%)",
    "false_positives": "false positives (%)",
    "recall": "recall (%)",
    "precision": "precision (%)",
    "percent": "residues (%)",
}


def _values(table: Table, column: str) -> np.ndarray:
    return np.array([row.get(column, np.nan) for row in table.rows], float)


def _interval(table: Table, column: str) -> np.ndarray | None:
    values, low, high = (_values(table, column + end) for end in ("", "_low", "_high"))
    return None if np.isnan(low).all() else np.maximum([values - low, high - values], 0)


def _name_axes(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=AXIS_NAMES.get(across, across.replace("_", " ")), ylabel=AXIS_NAMES.get(up, up))


def _bars(axes: Axes, table: Table, names: str, heights: str) -> None:
    labels, places = [str(row[names]) for row in table.rows], range(len(table.rows))
    axes.bar(places, _values(table, heights), yerr=_interval(table, heights), color=COLOURS[5], error_kw={"lw": 0.8})
    axes.set_xticks(places, labels, rotation=90 * (sum(map(len, labels)) > 50), size=8)
    _name_axes(axes, names, heights)


def _curve(axes: Axes, table: Table, across: str, up: str) -> None:
    marker = "o" if len(table.rows) <= MOST_ANNOTATED else ""
    axes.errorbar(
        _values(table, across), _values(table, up), _interval(table, up), color=COLOURS[0], marker=marker, clip_on=False
    )
    axes.set(xlim=(0, 100), ylim=(0, 100), aspect=1)
    _name_axes(axes, across, up)


def _diagonal(axes: Axes, table: Table, across: str, up: str) -> None:
    axes.plot([0, 100], [0, 100], color="0.6", linestyle=":")
    _curve(axes, table, across, up)


def _matrix(axes: Axes, table: Table) -> None:
    first = table.rows[0]
    columns = [name for name in first if name.startswith("as_") and name.rpartition("_")[0] not in first]
    grid = np.column_stack([_values(table, name) for name in columns])
    shown, size = axes.imshow(grid, "Blues", vmin=0, vmax=100), 8 if len(columns) <= MOST_ANNOTATED else 6
    labels = [textwrap.shorten(name[3:], 24, placeholder="…") for name in columns]
    axes.set_xticks(range(len(columns)), labels, rotation=90 * (max(map(len, labels)) > 2), size=size)
    axes.set_yticks(range(len(grid)), [row["observed"][:24] for row in table.rows], size=size)
    axes.set(xlabel="predicted", ylabel="observed")
    for (row, column), value in np.ndenumerate(grid) if len(columns) <= MOST_ANNOTATED else ():
        if value >= 0.5:
            axes.text(column, row, f"{value:.0f}", ha="center", va="center", size=8, color="w" if value > 55 else "k")
    axes.figure.colorbar(shown, label="% of the observed class", shrink=0.8)


def _density(axes: Axes, table: Table, unit: str) -> None:
    middles = np.unique(_values(table, "observed"))
    counts = _values(table, unit).reshape(len(middles), -1).T
    shown = axes.pcolormesh(
        middles, middles, counts, norm=LogNorm(1, max(2, counts.max())), cmap="viridis", rasterized=True
    )
    axes.axline((middles[0], middles[0]), slope=1, color="0.6", linestyle=":")
    axes.set(xlabel="observed", ylabel="predicted", aspect=1)
    axes.figure.colorbar(shown, label=unit, shrink=0.8, format="%g")


KINDS: dict[str, Callable[..., None]] = {
    "bars": _bars,
    "curve": _curve,
    "diagonal": _diagonal,
    "matrix": _matrix,
    "density": _density,
}


def chart(table: Table, image_format: str) -> bytes:
    image, (kind, *columns) = io.BytesIO(), table.chart
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.8, 3.8), dpi=150, layout="constrained")
        KINDS[kind](figure.add_subplot(), table, *columns)
        figure.suptitle(table.title, size=10)
        figure.savefig(image, format=image_format, metadata={"Date": None} if image_format == "svg" else {})
    return image.getvalue()
