"""What ``cabins svm`` writes."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from ..evaluate.scored import Table
from ..io.files import write_text
from ..io.tables import text_cell
from ..svm.search import pair_of
from ..toolkit.examples import Example
from ..toolkit.validation import Outcome
from .evaluation import figure_values
from .search import write_search
from .tables import as_markdown, as_tsv

__all__ = ["prediction_table", "write_example", "write_fitted_search", "write_outcome"]


def prediction_table(columns: Mapping[str, Any], classes: Sequence[Any], probabilities: np.ndarray | None) -> str:
    """TSV of the columns that are not None, then each class's probability."""
    columns = {name: values for name, values in columns.items() if values is not None}
    if probabilities is not None:
        columns |= {f"p_{name}": values for name, values in zip(classes, probabilities.round(5).T, strict=True)}

    def cell(value: Any) -> str:
        return (
            text_cell(value) if isinstance(value, str) else f"{value:.8g}" if isinstance(value, float) else str(value)
        )

    rows = [list(columns), *zip(*(values.tolist() for values in columns.values()), strict=True)]
    return "".join("\t".join(map(cell, row)) + "\n" for row in rows)


def _plot_outcome(outcome: Outcome, path: Path) -> None:
    from .plots import plot_roc  # matplotlib is slow to import

    if outcome.classes is not None and outcome.scores is not None:
        plot_roc(outcome.observed, outcome.scores, outcome.classes.tolist(), path)


def write_outcome(outcome: Outcome, rows: Mapping[str, Any], folder: Path, seed: int, **more: Any) -> dict[str, Any]:
    """Held-out predictions, the confusion matrix, ROC curves and, last, ``metrics.json``, which it returns."""
    for earlier in ("metrics.json", "confusion.tsv", "roc.png"):
        (folder / earlier).unlink(missing_ok=True)
    classes = [] if outcome.classes is None else outcome.classes.tolist()
    columns = {**rows, "fold": outcome.folds + 1, "observed": outcome.observed, "predicted": outcome.predicted}
    probabilities = outcome.scores if outcome.are_probabilities else None
    write_text(folder / "predictions.tsv", prediction_table(columns, classes, probabilities))
    if outcome.classes is not None:
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, tuple(np.searchsorted(outcome.classes, [outcome.observed, outcome.predicted])), 1)
        confusion = {"observed": outcome.classes, **{f"as_{name}": counts[:, at] for at, name in enumerate(classes)}}
        write_text(folder / "confusion.tsv", prediction_table(confusion, classes, None))
    _plot_outcome(outcome, folder / "roc.png")
    metrics = figure_values(outcome.figures(seed)) | {"n_rows": len(outcome.observed), **more}
    if areas := outcome.areas_under_roc():
        metrics["auc"] = areas
    write_text(folder / "metrics.json", json.dumps(metrics, indent=2) + "\n")
    return metrics


def write_fitted_search(search: Any, folder: Path) -> None:
    measure, unit = ("accuracy", 100) if is_classifier(search) else ("MAE", 1)
    pairs = (pair_of(search.estimator, candidate) for candidate in search.cv_results_["params"])
    write_search(dict(zip(pairs, unit * search.cv_results_["mean_test_score"], strict=True)), measure, folder)


def write_example(example: Example, folder: Path) -> str:
    """Returns the page that it writes last."""
    from .plots import plot_boundary

    table = Table("", example.title, example.rows)
    if example.outcome:
        _plot_outcome(example.outcome, folder / "roc.png")
    if example.search:
        write_fitted_search(example.search, folder)
    if example.boundary:
        plot_boundary(**example.boundary, path=folder / "boundary.png")
    page = f"# {example.title}\n\n{as_markdown(table)}\n{example.note}\n"
    write_text(folder / "table.tsv", as_tsv(table))
    write_text(folder / "table.md", page)
    return page
