"""Tables as TSV, Markdown and LaTeX."""

import math
import re
from typing import Any

from ..evaluate.scored import Table
from ..io.tables import text_cell

__all__ = ["as_latex", "as_markdown", "as_tsv", "markdown_text", "number_text", "readable"]

FINE_FIGURES = re.compile(r"(mcc|ece|auc|average_precision)(_.*)?|r(_low|_high)?")  # these lie between -1 and 1
WITH_UNITS = re.compile(r"(mae|observed|predicted)(_low|_high)?")
LATEX = {
    **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}"},
}


def number_text(name: str, value: float, has_units: bool, extra_decimals: int = 0) -> str:
    if has_units and WITH_UNITS.fullmatch(name):
        return f"{value:.{4 + extra_decimals}g}"
    return f"{value:.{(3 if FINE_FIGURES.fullmatch(name) else 1) + extra_decimals}f}"


def _number(table: Table, row: dict[str, Any], column: str, extra_decimals: int = 0) -> str:
    value = row.get(column, math.nan)
    if not isinstance(value, float):
        return str(value)
    name = row["metric"] if column in ("value", "low", "high") else column
    return "" if math.isnan(value) else number_text(name, value, table.has_units, extra_decimals)


def _columns(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table.rows for column in row))


def as_tsv(table: Table) -> str:
    def cell(row: dict[str, Any], column: str) -> str:
        return text_cell(row[column]) if isinstance(row.get(column), str) else _number(table, row, column, 1)

    columns = _columns(table)
    lines = [list(map(text_cell, columns)), *([cell(row, column) for column in columns] for row in table.rows)]
    return "".join("\t".join(cells) + "\n" for cells in lines)


def readable(table: Table) -> list[list[str]]:
    """The header and the rows. An interval follows its figure in brackets."""
    every = _columns(table)
    ends = {f"{name}_{end}" for name in every for end in ("low", "high")} | {"low", "high"}
    columns = [column for column in every if column not in ends]

    def cell(row: dict[str, Any], column: str) -> str:
        prefix = "" if column == "value" else f"{column}_"
        value, low, high = (_number(table, row, name) for name in (column, f"{prefix}low", f"{prefix}high"))
        return f"{value} ({low} to {high})" if value and low else " ".join(value.split())

    return [[column.replace("_", " ") for column in columns], *([cell(row, c) for c in columns] for row in table.rows)]


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*<>|&]|\](?=\())", r"\\\1", " ".join(text.split()))


def as_markdown(table: Table) -> str:
    header, *rows = readable(table)
    return "".join(f"| {' | '.join(map(markdown_text, cells))} |\n" for cells in [header, ["---"] * len(header), *rows])


def as_latex(table: Table, note: str) -> str:
    """A ``table`` that needs no package."""
    escapes = str.maketrans(LATEX)
    cells = readable(table)
    header, *rows = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in cells)
    layout = "".join("p{4cm}" if max(map(len, column)) > 40 else "l" for column in zip(*cells, strict=True))
    caption = f"{table.title}. {note}".strip().translate(escapes)
    lines = [
        r"\begin{table}",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{layout}}}",
        r"\hline",
        header,
        r"\hline",
    ]
    return "\n".join([*lines, *rows, r"\hline", r"\end{tabular}", r"\end{table}", "", ""])
