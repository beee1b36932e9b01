"""CSV and TSV files whose columns are not known beforehand."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path

from ..errors import InputError
from .files import Line

__all__ = ["Row", "is_number", "parse_delimited", "split_rows"]

Row = tuple[int, list[str]]

SEPARATORS = "\t;,| "  # in order of trust: a decimal comma can look like a separator
_NUMBER = re.compile(r"[+-]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?|inf|infinity)", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def split_rows(path: Path, lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """The line number and the stripped cells of each row that is not empty."""
    number = 0

    def texts() -> Iterator[str]:
        nonlocal number
        for number, line in lines:  # noqa: B007
            yield f"{line.strip() if separator == ' ' else line}\n"

    try:
        for row in csv.reader(texts(), delimiter=separator, skipinitialspace=True):
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except csv.Error as error:
        raise InputError(path, f"{error}. Look for a stray quotation mark.", number) from error


def _layout(path: Path, head: list[Line]) -> tuple[str, int]:
    """The separator that gives most lines one width, and that width."""
    for separator in SEPARATORS:
        widths = Counter(len(cells) for _, cells in split_rows(path, head, separator))
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        if width > 1 and 2 * count >= widths.total():
            return separator, width
    raise InputError(path, "has no columns of data. Give a LIBSVM, ARFF, CSV or TSV file.")


def _is_header(first: list[str], others: list[Row]) -> bool:
    if first == [str(index) for index in range(len(first))]:  # as pandas numbers unnamed columns
        return True
    if all(map(is_number, first)):
        return False
    columns = zip(*(cells for _, cells in others if len(cells) == len(first)), strict=True)
    numeric = [name for name, cells in zip(first, columns, strict=False) if 2 * sum(map(is_number, cells)) > len(cells)]
    if numeric:
        return any(name.lower() not in ("", "?", "na", "nan") and not is_number(name) for name in numeric)
    # In a table of categories, a header is the row whose cells never recur.
    return not any(name == cell for _, cells in others for name, cell in zip(first, cells, strict=False))


def parse_delimited(
    path: Path, head: list[Line], lines: Iterable[Line], has_header: bool | None
) -> tuple[list[str], bool, list[Row]]:
    """Column names, whether they come from a header, and the rows. Columns without a name are numbered from 1."""
    separator, width = _layout(path, head)

    def is_title(row: Row) -> bool:
        filled = [cell for cell in row[1] if cell]
        is_narrow = len(row[1]) < width or (len(filled) == 1 and width > 2)
        return is_narrow and 2 * sum(map(is_number, filled)) <= len(filled) and len(filled) < max(width - 1, 2)

    rows = list(dropwhile(is_title, split_rows(path, lines, separator)))
    # A line that starts with # is a comment, unless it is the header or data.
    rows = [row for row in rows if len(row[1]) == width or not row[1][0].startswith("#")]
    if has_header is None:
        has_header = bool(rows) and _is_header(rows[0][1], rows[1 : len(head)])
    header = rows.pop(0)[1] if has_header and rows else [""] * width
    # R writes row names with no header above them.
    header = [""] * (width - len(header)) + header
    if has_header and not header[0]:
        header[0] = "row"
    rows = [row for row in rows if not has_header or row[1] != header]
    # Spreadsheets leave empty columns at the right.
    while len(header) > 1 and not header[-1] and not any(cells[len(header) - 1 :] > [""] for _, cells in rows):
        header.pop()
        rows = [(number, cells[: len(header)]) for number, cells in rows]
    return [name or str(place) for place, name in enumerate(header, 1)], has_header, rows
