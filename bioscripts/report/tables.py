"""Tables as TSV and as Markdown."""

import math
import re
from typing import Any

from ..evaluate.scored import Table
from ..io.tables import text_cell

__all__ = ["as_markdown", "as_tsv", "markdown_text"]

FINE_FIGURES = re.compile(r"(mcc|ece)(_.*)?|r(_low|_high)?")  # these lie between -1 and 1


def _number(row: dict[str, Any], column: str, extra_decimals: int = 0) -> str:
    value = row.get(column, math.nan)
    if not isinstance(value, float):
        return str(value)
    name = row["metric"] if column in ("value", "low", "high") else column
    return "" if math.isnan(value) else f"{value:.{(3 if FINE_FIGURES.fullmatch(name) else 1) + extra_decimals}f}"


def _columns(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table.rows for column in row))


def as_tsv(table: Table) -> str:
    def cell(row: dict[str, Any], column: str) -> str:
        return text_cell(row[column]) if isinstance(row.get(column), str) else _number(row, column, 1)

    columns = _columns(table)
    return "".join(
        "\t".join(cells) + "\n" for cells in [columns, *([cell(row, c) for c in columns] for row in table.rows)]
    )


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*<>|&]|\](?=\())", r"\\\1", " ".join(text.split()))


def as_markdown(table: Table) -> str:
    """An interval follows its figure in brackets."""
    columns = [column for column in _columns(table) if not re.fullmatch("(.*_)?(low|high)", column)]

    def cell(row: dict[str, Any], column: str) -> str:
        prefix = "" if column == "value" else f"{column}_"
        value, low, high = (_number(row, name) for name in (column, f"{prefix}low", f"{prefix}high"))
        return f"{value} ({low} to {high})" if value and low else markdown_text(value)

    lines = [[column.replace("_", " ") for column in columns], ["---"] * len(columns)]
    lines += [[cell(row, column) for column in columns] for row in table.rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
