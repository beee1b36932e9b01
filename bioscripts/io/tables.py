"""Tables of text: reading them as spreadsheets save them, and writing ``residues.tsv``."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import Protein, label_name
from .delimited import split_rows
from .files import numbered_lines

__all__ = ["RESIDUE_COLUMNS", "Columns", "header_line", "read_table", "residue_lines", "table_line", "text_cell"]

Columns = Mapping[str, np.ndarray]

RESIDUE_COLUMNS = ("ss3", "p_H", "p_E", "p_C", "ss8", "rsa", "asa", "p_disorder")
DECIMALS = {"rsa": 2, "observed_rsa": 2, "asa": 1}
PLAIN = ("ss3", "ss8")  # columns that never hold a user's text
MOST_TITLE_LINES, LONGEST_HEADER = 50, 100_000
_FORMULA = re.compile(r"'*[=+\-@]")


def text_cell(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula. `read_table` gives the text back."""
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search('["\t\r\n]', text) else text


def read_table(path: Path, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells, by the `label_name` of their column.

    The header is the first line that has the required names, between tabs, commas or semicolons.
    """
    lines = numbered_lines(path)
    for start, line in islice(lines, MOST_TITLE_LINES):  # noqa: B007
        if found := _header(line, required):
            break
    else:
        raise InputError(path, f"no header line has the columns {', '.join(required)}. Add one.")
    separator, names = found
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(path, f"two columns are named {repeated[0]}. Rename one.", start)
    for number, cells in split_rows(path, lines, separator):
        if any(cells[len(names) :]):
            problem = f"the row has {len(cells)} cells and the header {len(names)}. Remove the extra ones."
            raise InputError(path, problem, number)
        if cells[0].lower() != names[0] or list(map(label_name, cells)) != names:
            plain = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells)
            yield number, dict(zip(names, chain(plain, [""] * len(names)), strict=False))


def _header(line: str, required: Collection[str]) -> tuple[str, list[str]] | None:
    for separator in "\t,;":
        names = list(
            map(label_name, next(csv.reader([line[:LONGEST_HEADER]], delimiter=separator, skipinitialspace=True), []))
        )
        if set(required) <= set(names):
            return separator, names
    return None


def number_format(column: str) -> str:
    return "%.3f" if column.startswith("p_") else f"%.{DECIMALS[column]}f" if column in DECIMALS else "%.6g"


def table_line(cells: Iterable[tuple[str, str | float]]) -> str:
    """From each cell's column and value."""
    texts = (
        text_cell(str(value))
        if not isinstance(value, float)
        else ""
        if np.isnan(value)
        else number_format(name) % value
        for name, value in cells
    )
    return "\t".join(texts) + "\n"


def header_line(names: Collection[str] = RESIDUE_COLUMNS, first: Collection[str] = ("id", "pos", "aa")) -> str:
    return table_line(("", name) for name in (*first, *names))


def residue_lines(protein: Protein, columns: Columns, names: Collection[str] = RESIDUE_COLUMNS) -> str:
    """One line for each residue. A missing column and an unknown value are empty cells."""
    formats, values = [text_cell(protein.id).replace("%", "%%"), "%d", "%s"], []
    for name in names:
        if name not in columns:
            formats.append("")
            continue
        is_number = columns[name].dtype.kind == "f"
        cell, column = number_format(name) if is_number else "%s", columns[name].tolist()
        if name not in PLAIN and not is_number:
            safe = {value: text_cell(str(value)) for value in set(column)}
            column = [safe[value] for value in column]
        if is_number and np.isnan(columns[name]).any():
            cell, column = "%s", ["" if np.isnan(value) else cell % value for value in column]
        formats.append(cell)
        values.append(column)
    line = "\t".join(formats) + "\n"
    return "".join([line % row for row in zip(range(1, len(protein) + 1), protein.sequence, *values, strict=True)])
