"""Several runs together: the summary tables, and the self-contained HTML report."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluate.scored import Table
from ..io.files import write_text
from .comparison import INTERVALS, Metrics, comparison, headline
from .tables import as_latex, as_markdown, as_tsv, markdown_text, readable

__all__ = ["write_report", "write_summary"]

TASK_TITLES = {"ss": "secondary structure", "asa": "solvent accessibility"}


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise InputError(path, "missing or damaged. Give a folder that 'cabins cv' or 'evaluate' wrote.") from error


def _compared(runs: Sequence[Metrics]) -> list[tuple[Table, list[str]]]:
    """For each dataset and task, the main figures and the notes on their protocol."""
    groups: dict[tuple[str, str], list[Metrics]] = {}
    for metrics in runs:
        groups.setdefault((metrics["dataset"], metrics["task"]), []).append(metrics)

    def notes(group: list[Metrics]) -> list[str]:
        differ = len({each["note"] for each in group}) > 1
        texts = (
            f"{each['settings']['method'].capitalize()}. " * differ + each["note"] for each in group if each["note"]
        )
        return list(dict.fromkeys(texts))

    return [(comparison(group), notes(group)) for group in groups.values()]


def write_summary(folders: Sequence[Path], path: Path) -> None:
    """The main figures as Markdown at `path`, and as TSV and LaTeX beside it."""
    compared = _compared([_read(folder / "metrics.json") for folder in folders])
    sections = (
        f"\n## {markdown_text(table.title)}\n\n{as_markdown(table)}" + "".join(f"\n{note}\n" for note in notes)
        for table, notes in compared
    )
    rows = [{"run": table.title, **row} for table, _ in compared for row in table.rows]
    write_text(path.with_suffix(".tsv"), as_tsv(Table("", "", rows, has_units=True)))
    write_text(
        path.with_suffix(".tex"), "".join(as_latex(table, " ".join([INTERVALS, *notes])) for table, notes in compared)
    )
    write_text(path, f"# Accuracy\n\n{INTERVALS}\n" + "".join(sections))


def _merged(rows: list[list[str]]) -> list[list[str]]:
    """A ditto mark for a long cell that repeats the one above."""
    return [
        [
            "\N{RIGHT DOUBLE QUOTATION MARK}" if at and len(cell) > 30 and cell == rows[at - 1][column] else cell
            for column, cell in enumerate(row)
        ]
        for at, row in enumerate(rows)
    ]


def _unused(settings: dict[str, Any]) -> list[str]:
    """The settings that have no bearing on this run, or that are shown elsewhere."""
    applies = {
        "rule": settings["task"] == "ss",
        "eight_states": settings["task"] == "ss",
        "decoder": settings["task"] == "asa",
        "epochs": settings["centres"] or settings["second_stage"],
        "tolerance": not settings["per_protein"] and not settings["centres"],
        "length_share": settings["encoding"]["source"] == "npeptide",
    }
    return ["encoding", "classes", *(name for name, does in applies.items() if not does)]


def write_report(folders: Sequence[Path], path: Path) -> None:
    import jinja2  # these are slow to import

    from .charts import chart

    def picture(table: Table) -> str:
        # As an image, an SVG can run nothing.
        return "data:image/svg+xml;base64," + base64.b64encode(chart(table, "svg")).decode()

    runs = [
        (_read(folder / "metrics.json"), [Table(**each) for each in _read(folder / "tables.json")])
        for folder in folders
    ]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    templates.filters |= {"cells": lambda table: _merged(readable(table)), "picture": picture, "headline": headline}
    values = {
        "runs": runs,
        "compared": _compared([metrics for metrics, _ in runs]),
        "titles": TASK_TITLES,
        "intervals": INTERVALS,
        "unused": _unused,
    }
    write_text(path, templates.get_template("report.html").render(values))
