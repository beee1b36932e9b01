"""CSV and TSV files whose columns are not known beforehand."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path

from ..errors import InputError
from .files import Line

__all__ = ["DASHES", "ID_NAMES", "LABEL_NAMES", "MISSING", "Row", "is_number", "parse_delimited", "split_rows"]

Row = tuple[int, list[str]]

SEPARATORS = "\t;,| "  # in order of trust: a decimal comma can look like a separator
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
DASHES = {"-", "."}  # missing too, in a column of numbers
LABEL_NAMES = ("class", "label", "target", "y")
ID_NAMES = ("id", "row", "index", "unnamed: 0")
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


def _layout(path: Path, head: list[Line], may_be_one_column: bool) -> tuple[str, int]:
    """The separator that gives most lines one width, and that width."""
    for separator in SEPARATORS:
        widths = Counter(len(cells) for _, cells in split_rows(path, head, separator))
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        if width > 1 and 2 * count >= widths.total():
            return separator, width
    if may_be_one_column:
        return SEPARATORS[0], 1
    raise InputError(path, "has no columns of data. Give a LIBSVM, ARFF, CSV or TSV file.")


def _is_header(path: Path, rows: list[Row]) -> bool:
    (number, first), others = rows[0], [cells for _, cells in rows[1:] if len(cells) == len(rows[0][1])]
    if first == [str(index) for index in range(len(first))]:  # as pandas numbers unnamed columns
        return True
    if all(map(is_number, first)):
        return False
    is_numeric = [2 * sum(map(is_number, cells)) > len(cells) for cells in zip(*others[:200], strict=True)]
    words = [at for at, cell in enumerate(first) if cell.lower() not in (*MISSING, *DASHES) and not is_number(cell)]
    if not others or any(is_numeric[at] for at in words):
        return True
    columns = {first[at]: {cells[at].lower() for cells in others} for at in words}
    if any(word.lower() in cells for word, cells in columns.items()):
        return False
    if not any(is_numeric) or any(word.lower() in (*LABEL_NAMES, *ID_NAMES) for word in columns):
        return True
    # Numbers may name columns, as wavelengths do. Then only a word among few categories sets the row apart.
    if lone := [word for word, cells in columns.items() if 4 * len(cells) < len(others)]:
        raise InputError(
            path, f"{lone[0]!r} occurs only here, so this may be a header. Pass --header or --no-header.", number
        )
    return False


def parse_delimited(
    path: Path, head: list[Line], lines: Iterable[Line], has_header: bool | None, known_width: int
) -> tuple[list[str], bool, list[Row]]:
    """Column names, whether they come from a header, and the rows. Columns without a name are numbered from 1."""
    separator, width = _layout(path, head, may_be_one_column=known_width > 0)

    def is_title(row: Row) -> bool:
        filled = [cell for cell in row[1] if cell]
        is_narrow = len(row[1]) < width or (len(filled) == 1 and width > 2)
        return is_narrow and 2 * sum(map(is_number, filled)) <= len(filled) and len(filled) < max(width - 1, 2)

    rows = list(dropwhile(is_title, split_rows(path, lines, separator)))
    # A line that starts with # is a comment, unless it is the header or data.
    rows = [row for row in rows if len(row[1]) == width or not row[1][0].startswith("#")]
    if has_header is None:
        has_header = bool(rows) and _is_header(path, rows)
    header = rows.pop(0)[1] if has_header and rows else [""] * width
    # R writes row names with no header above them.
    header = [""] * (width - len(header)) + header
    if has_header and not header[0]:
        header[0] = "row"
    rows = [row for row in rows if not has_header or row[1] != header]
    # Spreadsheets leave empty columns at the right.
    while (
        len(header) > max(1, 0 if has_header else known_width)
        and not header[-1]
        and not any(cells[len(header) - 1 :] > [""] for _, cells in rows)
    ):
        header.pop()
        rows = [(number, cells[: len(header)]) for number, cells in rows]
    return [name or str(place) for place, name in enumerate(header, 1)], has_header, rows
