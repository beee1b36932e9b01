"""Tables of text: reading them as spreadsheets save them, and writing ``residues.tsv``."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import Protein
from .delimited import split_rows
from .files import numbered_lines

__all__ = ["RESIDUE_COLUMNS", "Columns", "header_line", "read_table", "residue_lines", "text_cell"]

Columns = Mapping[str, np.ndarray]

RESIDUE_COLUMNS = ("ss3", "p_H", "p_E", "p_C", "ss8", "rsa", "asa", "p_disorder")
DECIMALS = {"p_H": 3, "p_E": 3, "p_C": 3, "rsa": 2, "observed_rsa": 2, "asa": 1, "p_disorder": 3}
MOST_TITLE_LINES = 50
_FORMULA = re.compile(r"'*[=+\-@]")


def text_cell(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula. `read_table` gives the text back."""
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search('["\t\r\n]', text) else text


def read_table(path: Path, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells, by lower-case column name.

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
        if [cell.lower() for cell in cells] != names:
            plain = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells)
            yield number, dict(zip(names, chain(plain, [""] * len(names)), strict=False))


def _header(line: str, required: Collection[str]) -> tuple[str, list[str]] | None:
    for separator in "\t,;":
        names = [name.strip().strip('"').lower() for name in line.split(separator)]
        if set(required) <= set(names):
            return separator, names
    return None


def header_line(names: Collection[str] = RESIDUE_COLUMNS) -> str:
    return "\t".join(["id", "pos", "aa", *names]) + "\n"


def residue_lines(protein: Protein, columns: Columns, names: Collection[str] = RESIDUE_COLUMNS) -> str:
    """One line for each residue. A missing column and an unknown value are empty cells."""
    formats, values = [text_cell(protein.id).replace("%", "%%"), "%d", "%s"], []
    for name in names:
        if name not in columns:
            formats.append("")
            continue
        is_number = columns[name].dtype.kind == "f"
        cell, column = f"%.{DECIMALS[name]}f" if is_number else "%s", columns[name].tolist()
        if is_number and np.isnan(columns[name]).any():
            cell, column = "%s", ["" if np.isnan(value) else cell % value for value in column]
        formats.append(cell)
        values.append(column)
    line = "\t".join(formats) + "\n"
    return "".join([line % row for row in zip(range(1, len(protein) + 1), protein.sequence, *values, strict=True)])
