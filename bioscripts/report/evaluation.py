"""The folder that ``cv`` and ``evaluate`` write."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..evaluate.accessibility import evaluate_accessibility
from ..evaluate.bootstrap import Figure, estimate
from ..evaluate.classes import evaluate_classes
from ..evaluate.held_out import HeldOut
from ..evaluate.quantity import evaluate_quantity
from ..evaluate.scored import Evaluation, Scored, Table
from ..evaluate.structure import evaluate_structure
from ..io.files import publishing
from ..io.labelled import remember_results
from ..io.tables import header_line, residue_lines, table_line
from ..models.results import Layout
from ..protein import SS_RULES
from ..tasks.settings import LABELS
from .comparison import INTERVALS, Metrics, comparison
from .formats.own import protein_columns, residue_columns
from .tables import as_latex, as_markdown, as_tsv, markdown_text
from .versions import versions

__all__ = ["figure_values", "write_evaluation"]

EVALUATORS = {"ss": evaluate_structure, "asa": evaluate_accessibility}
OBSERVED = {"ss": ("ss3", "ss8"), "asa": ("rsa",)}


def write_evaluation(held_out: HeldOut, columns: dict[str, np.ndarray], folder: Path, **more: Any) -> Metrics:
    """Write the predictions, the tables and, last, ``metrics.json``, whose content it returns."""
    scored, settings = Scored(held_out, columns), held_out.settings
    evaluation = EVALUATORS.get(
        settings.task, evaluate_classes if settings.classes or settings.task == "disorder" else evaluate_quantity
    )(scored)
    metrics = _metrics(scored, evaluation) | more
    tables = _tables(evaluation, metrics)
    printed, note = [table for table in tables if table.is_printed], metrics["note"]
    texts = {
        **{f"{settings.task}_{table.name}.tsv": as_tsv(table) for table in tables},
        "tables.md": _page(metrics, printed),
        "tables.tex": "".join(as_latex(table, note) for table in printed),
        "tables.json": json.dumps([vars(table) for table in tables]),
        "metrics.json": json.dumps(metrics, indent=2) + "\n",
    }
    name, lines = ("proteins.tsv", _protein_lines) if settings.per_protein else ("residues.tsv", _residue_lines)
    with publishing(folder, last="metrics.json") as staged:
        with staged(name).open("w", encoding="utf-8") as stream:
            stream.writelines(lines(scored, columns))
        for table in (table for table in tables if table.name in ("roc", "precision_recall")):
            from .charts import chart  # Matplotlib is slow to import

            staged(f"{table.name}.png").write_bytes(chart(table, "png"))
        for file, text in texts.items():
            staged(file).write_text(text, encoding="utf-8")
    remember_results(folder)
    return metrics


def _metrics(scored: Scored, evaluation: Evaluation) -> Metrics:
    held_out = scored.held_out
    dataset, settings, task = held_out.dataset, held_out.settings, held_out.settings.task
    rule = f"Rule: {dataset.ss_rule} ({SS_RULES[dataset.ss_rule][1]})." if task == "ss" else ""
    decoder = f"Decoder: {settings.decoder}." if task == "asa" else ""
    balance = (
        "Classes were weighted alike, so probabilities assume that they are equally common."
        if settings.balanced
        else ""
    )
    return {
        **figure_values(evaluation.figures),
        "n_proteins": len(dataset.proteins),
        "n_residues": sum(map(len, dataset.proteins)) if settings.per_protein else len(scored.rows),
        **({} if held_out.related is None else {"n_related": held_out.related}),
        "subsets": {name: figure_values(figures) for name, figures in evaluation.subsets.items()},
        "dataset": dataset.name,
        "checksum": dataset.checksum(),
        "task": task,
        "protocol": held_out.protocol,
        "note": " ".join(filter(None, [rule, decoder, balance, dataset.notes.get(task)])),
        "settings": asdict(settings),
        "versions": versions(),
    }


def _tables(evaluation: Evaluation, metrics: Metrics) -> list[Table]:
    summary = [
        {"chains": name, "metric": metric, **estimate(figure)}
        for name, figures in {"all": evaluation.figures, **evaluation.subsets}.items()
        for metric, figure in figures.items()
    ]
    tables = [Table("summary", "Summary", summary), *evaluation.tables]
    if metrics["task"] == "ss":
        rule = metrics["settings"]["rule"]
        tables = [replace(table, rows=[{**row, "rule": rule} for row in table.rows]) for table in tables]
    if (beside := comparison([metrics])).name == "published":
        tables.insert(1, replace(beside, title="Beside published figures"))
    return [replace(table, has_units=metrics["task"] not in LABELS) for table in tables if table.rows]


def figure_values(figures: dict[str, Figure]) -> dict[str, Any]:
    def plain(value: float) -> float | None:
        return None if math.isnan(value) else float(f"{value:.6g}")

    estimates = {name: estimate(figure) for name, figure in figures.items()}
    return {
        **{name: plain(each["value"]) for name, each in estimates.items()},
        "intervals": {name: [plain(each["low"]), plain(each["high"])] for name, each in estimates.items()},
    }


def _beside_predictions(scored: Scored) -> dict[str, np.ndarray]:
    residues, held_out = scored.residues, scored.held_out
    task = held_out.settings.task
    extra = {f"observed_{label}": residues.labels(label) for label in OBSERVED.get(task, [task])}
    return extra if held_out.folds is None else extra | {"cv_fold": held_out.folds[residues.chains] + 1}


def _residue_lines(scored: Scored, columns: dict[str, np.ndarray]) -> Iterator[str]:
    columns = columns | _beside_predictions(scored)
    names = residue_columns(Layout(list(columns), []))
    parts = {name: scored.residues.split(values) for name, values in columns.items()}
    yield header_line(names)
    for index, protein in enumerate(scored.residues.proteins):
        yield residue_lines(protein, {name: part[index] for name, part in parts.items()}, names)


def _protein_lines(scored: Scored, columns: dict[str, np.ndarray]) -> Iterator[str]:
    columns = columns | _beside_predictions(scored)
    names = protein_columns(Layout([], list(columns)))
    yield header_line(names, ())
    for index, protein in enumerate(scored.residues.proteins):
        row: dict[str, Any] = {"id": protein.id, "length": len(protein), "model": scored.held_out.settings.method}
        yield table_line((name, row[name] if name in row else columns[name][index].item()) for name in names)


def _page(metrics: Metrics, tables: Sequence[Table]) -> str:
    size = f"{metrics['n_proteins']:,} chains, {metrics['n_residues']:,} residues"
    title, protocol = markdown_text(f"{metrics['dataset']}: {metrics['task']}"), markdown_text(metrics["protocol"])
    head = f"# {title}\n\n{size}; {protocol}. {INTERVALS}\n"
    return head + "".join(f"\n## {table.title}\n\n{as_markdown(table)}\n{metrics['note']}\n" for table in tables)
