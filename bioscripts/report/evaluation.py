"""The folder that ``cv`` and ``evaluate`` write."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..evaluate.accessibility import evaluate_accessibility
from ..evaluate.bootstrap import Figure, estimate
from ..evaluate.held_out import HeldOut
from ..evaluate.scored import Scored, Table
from ..evaluate.structure import evaluate_structure
from ..io.files import atomic_path, write_text
from ..io.tables import RESIDUE_COLUMNS, header_line, read_table, residue_lines
from ..protein import SS_RULES
from .tables import as_markdown, as_tsv, markdown_text

__all__ = ["figure_values", "headline", "write_evaluation", "write_summary"]

EVALUATORS = {"ss": evaluate_structure, "asa": evaluate_accessibility}
OBSERVED = {"ss": ("ss3", "ss8"), "asa": ("rsa",)}
HEADLINE = {"q3": "Q3", "q8": "Q8", "sov": "SOV", "mae": "MAE", "r": "r"}
PUBLISHED = Path(__file__).parent / "published.tsv"
INTERVALS = "Brackets give 95% intervals, by bootstrap over chains."


def write_evaluation(held_out: HeldOut, columns: dict[str, np.ndarray], folder: Path, **more: Any) -> dict[str, Any]:
    """Write the predictions, the tables and, last, ``metrics.json``, whose content it returns."""
    scored, dataset, task = Scored(held_out, columns), held_out.dataset, held_out.settings.task
    evaluation = EVALUATORS[task](scored)
    rule = f"Rule: {dataset.ss_rule} ({SS_RULES[dataset.ss_rule][1]})." if task == "ss" else ""
    decoder = f"Decoder: {held_out.settings.decoder}." if task == "asa" else ""
    metrics = {
        **figure_values(evaluation.figures),
        "n_proteins": len(dataset.proteins),
        "n_residues": len(scored.rows),
        "subsets": {name: figure_values(figures) for name, figures in evaluation.subsets.items()},
        "dataset": dataset.name,
        "task": task,
        "protocol": held_out.protocol,
        "note": " ".join(filter(None, [rule, decoder, dataset.notes.get(task)])),
        "settings": asdict(held_out.settings),
        **more,
    }
    summary = [
        {"chains": name, "metric": metric, **estimate(figure)}
        for name, figures in {"all": evaluation.figures, **evaluation.subsets}.items()
        for metric, figure in figures.items()
    ]
    tables = [Table("summary", "Summary", summary), *evaluation.tables]
    if task == "ss":
        tables = [replace(table, rows=[{**row, "rule": dataset.ss_rule} for row in table.rows]) for table in tables]
    if published := _published(task, dataset.name):
        tables.insert(1, Table("published", "Beside published figures", _our_rows(metrics) + published))
    # An earlier run's metrics must not vouch for a folder that is half rewritten.
    (folder / "metrics.json").unlink(missing_ok=True)
    _write_residues(scored, columns, folder / "residues.tsv")
    for table in tables:
        write_text(folder / f"{task}_{table.name}.tsv", as_tsv(table))
    write_text(folder / "tables.md", _page(metrics, tables))
    write_text(folder / "metrics.json", json.dumps(metrics, indent=2) + "\n")
    return metrics


def figure_values(figures: dict[str, Figure]) -> dict[str, Any]:
    def plain(value: float) -> float | None:
        return None if math.isnan(value) else round(value, 4)

    estimates = {name: estimate(figure) for name, figure in figures.items()}
    return {
        **{name: plain(each["value"]) for name, each in estimates.items()},
        "intervals": {name: [plain(each["low"]), plain(each["high"])] for name, each in estimates.items()},
    }


def _write_residues(scored: Scored, columns: dict[str, np.ndarray], path: Path) -> None:
    residues, held_out = scored.residues, scored.held_out
    extra = {f"observed_{label}": residues.labels(label) for label in OBSERVED[held_out.settings.task]}
    if held_out.folds is not None:
        extra["cv_fold"] = held_out.folds[residues.chains] + 1
    names, parts = (
        [*RESIDUE_COLUMNS, *extra],
        {name: residues.split(values) for name, values in (columns | extra).items()},
    )
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8") as stream:
        stream.write(header_line(names))
        for index, protein in enumerate(residues.proteins):
            stream.write(residue_lines(protein, {name: part[index] for name, part in parts.items()}, names))


def _our_rows(metrics: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    for chains, values in {"": metrics, **metrics["subsets"]}.items():
        for metric in (name for name in HEADLINE if values.get(name) is not None):
            low, high = (math.nan if edge is None else edge for edge in values["intervals"][metric])
            dataset = f"{metrics['dataset']}, {chains}" if chains else metrics["dataset"]
            row = {"dataset": dataset, "method": f"Cabins, {metrics['protocol']}", "metric": metric}
            rows.append({**row, "value": values[metric], "low": low, "high": high, "source": "measured"})
    return rows


def _published(task: str, dataset: str) -> list[dict[str, Any]]:
    return [
        {
            **{column: row[column] for column in ("dataset", "method", "metric", "value")},
            "source": f"published{'' if row['confirmed'] == 'yes' else ', as commonly cited'}: {row['citation']}",
        }
        for _, row in read_table(PUBLISHED, ("task", "compare_with"))
        if row["task"] == task and dataset in row["compare_with"].split()
    ]


def _page(metrics: dict[str, Any], tables: Sequence[Table]) -> str:
    size = f"{metrics['n_proteins']:,} chains, {metrics['n_residues']:,} residues"
    title, protocol = markdown_text(f"{metrics['dataset']}: {metrics['task']}"), markdown_text(metrics["protocol"])
    head = f"# {title}\n\n{size}; {protocol}. {INTERVALS}\n"
    return head + "".join(f"\n## {table.title}\n\n{as_markdown(table)}\n{metrics['note']}\n" for table in tables)


def headline(metrics: dict[str, Any]) -> str:
    figures = (
        f"{label} {metrics[name]:.{3 if name == 'r' else 1}f}"
        for name, label in HEADLINE.items()
        if metrics.get(name) is not None
    )
    return f"{metrics['dataset']}, {metrics['task']}: {', '.join(figures)} ({metrics['protocol']})"


def write_summary(metrics_files: Sequence[Path], path: Path) -> None:
    """One page with the main figures of several runs, each dataset's beside the published ones."""
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for file in metrics_files:
        metrics = json.loads(file.read_text(encoding="utf-8"))
        groups.setdefault((metrics["dataset"], metrics["task"]), []).append(metrics)
    page = f"# Cross-validation\n\n{INTERVALS}\n"
    for (dataset, task), runs in groups.items():
        rows = [row for metrics in runs for row in _our_rows(metrics)] + _published(task, dataset)
        notes = "\n\n".join(f"{metrics['settings']['method'].capitalize()}. {metrics['note']}" for metrics in runs)
        page += f"\n## {markdown_text(dataset)}: {task}\n\n{as_markdown(Table('', '', rows))}\n{notes}\n"
    write_text(path, page)
