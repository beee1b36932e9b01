"""Our main figures beside the published ones."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..evaluate.scored import Table
from ..io.tables import read_table
from ..tasks.settings import LABELS
from .tables import number_text

__all__ = ["INTERVALS", "Metrics", "comparison", "headline"]

Metrics = dict[str, Any]

HEADLINE = {
    **{"q3": "Q3", "q8": "Q8", "sov": "SOV", "mae": "MAE", "r": "r"},
    **{"accuracy": "accuracy", "top5": "top five", "mcc": "MCC", "auc": "AUC"},
}
PUBLISHED = Path(__file__).parent / "published.tsv"
INTERVALS = "Brackets give 95% intervals, by bootstrap over chains."


def headline(metrics: Metrics) -> str:
    figures = (
        f"{label} {number_text(name, metrics[name], metrics['task'] not in LABELS)}"
        for name, label in HEADLINE.items()
        if metrics.get(name) is not None
    )
    return f"{metrics['dataset']}, {metrics['task']}: {', '.join(figures)} ({metrics['protocol']})"


def _our_rows(metrics: Metrics) -> list[dict[str, Any]]:
    rows = []
    for chains, values in {"": metrics, **metrics["subsets"]}.items():
        for metric in (name for name in HEADLINE if values.get(name) is not None):
            low, high = (math.nan if edge is None else edge for edge in values["intervals"][metric])
            dataset = f"{metrics['dataset']}, {chains}" if chains else metrics["dataset"]
            row = {"dataset": dataset, "method": f"Cabins, {metrics['protocol']}", "metric": metric}
            rows.append({**row, "value": values[metric], "low": low, "high": high, "source": "measured"})
    return rows


def comparison(runs: Sequence[Metrics]) -> Table:
    """Of runs on one dataset and task."""
    task, dataset = runs[0]["task"], runs[0]["dataset"]
    published = [
        {
            **{column: row[column] for column in ("dataset", "method", "metric", "value")},
            "source": f"published{'' if row['confirmed'] == 'yes' else ', as commonly cited'}: {row['citation']}",
        }
        for _, row in read_table(PUBLISHED, ("task", "compare_with"))
        if row["task"] == task and dataset in row["compare_with"].split()
    ]
    rows = [row for metrics in runs for row in _our_rows(metrics)] + published
    return Table("published" if published else "main", f"{dataset}: {task}", rows, has_units=task not in LABELS)
