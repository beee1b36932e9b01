"""Tables of samples for the SVM toolkit, from LIBSVM, ARFF, CSV or TSV files."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy import sparse

from ..errors import InputError
from . import arff, delimited, libsvm
from .delimited import DASHES, MISSING
from .files import numbered_lines

__all__ = ["Samples", "read_samples"]

HEAD_LINES = 200
FEW_CATEGORIES = 10
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER_LIKE = re.compile(
    r"[<>$€£]?\s?[+\-\u2212]?(\d[\d\s.,']*|[.,]\d+|inf|infinity)(e[+-]?\d+)?\s?[%€]?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Samples:
    """Cells as text, by column. A LIBSVM file has one such column, ``label``, and its features in `indexed`."""

    path: Path
    lines: np.ndarray
    columns: dict[str, np.ndarray]
    has_header: bool = True
    nominal: frozenset[str] = field(default_factory=frozenset)  # declared as categories
    indexed: sparse.csr_matrix | None = None  # column i holds index i

    def is_missing(self, name: str) -> np.ndarray:
        return np.array([cell.lower() in MISSING for cell in self.columns[name]], bool)

    def is_numeric(self, name: str) -> bool:
        """Whether the column is meant to hold numbers: a stray word is then an error, and no category."""
        counts = Counter(self.columns[name][~self.is_missing(name)])
        words = [cell for cell in counts if cell not in DASHES and not _NUMBER_LIKE.fullmatch(cell)]
        # Categories such as 2, 4 and "more" are few, and their words are common.
        is_mixed = len(counts) <= FEW_CATEGORIES and sum(map(counts.__getitem__, words)) > max(1, counts.total() / 20)
        has_numbers = not counts or bool(counts.keys() - DASHES - {"+"} - set(words))
        return name not in self.nominal and has_numbers and 2 * len(words) <= len(counts) and not is_mixed

    @cached_property
    def _has_decimal_commas(self) -> bool:
        heads = (cell for cells in self.columns.values() for cell in cells[:HEAD_LINES])
        return any("," in cell and delimited.is_number(cell) and not _GROUPED.fullmatch(cell) for cell in heads)

    def numbers(self, name: str) -> np.ndarray:
        """NaN where a cell is missing."""
        cells = self.columns[name]
        mark = "." if self._has_decimal_commas else ","  # the one that might group thousands
        marked = [row for row, cell in enumerate(cells) if mark in cell]
        if marked and all(_GROUPED.fullmatch(cells[row]) for row in marked):
            raise self.refusal(name, marked[0], f"whose '{mark}' may mark decimals or thousands. Write plain numbers")
        values = np.full(len(cells), np.nan)
        for row in np.flatnonzero(~self.is_missing(name)).tolist():
            if delimited.is_number(cells[row]):
                values[row] = float(cells[row].replace(",", "."))
            elif cells[row] not in DASHES:
                raise self.refusal(name, row, "where a plain number belongs. Mend it, or leave it empty")
        if len(huge := np.flatnonzero(np.abs(values) > libsvm.LARGEST_VALUE)):
            raise self.refusal(name, huge[0], f"beyond the limit of {libsvm.LARGEST_VALUE:g}. Leave it empty")
        return values

    def refusal(self, name: str, row: int, reason: str) -> InputError:
        return InputError(self.path, f"column {name} has {self.columns[name][row]!r}, {reason}.", self.lines[row])


def read_samples(path: Path, has_header: bool | None = None, known_width: int = 0) -> Samples:
    """The content decides the format. For CSV and TSV, `known_width` is that of a model's training file."""
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip())
    head = list(islice(lines, HEAD_LINES))
    while head and head[-1][1].lstrip().startswith("%") and (more := list(islice(lines, HEAD_LINES))):
        head += more  # an ARFF file may open with pages of comments
    everything = chain(head, lines)
    if libsvm.is_libsvm(head):
        numbers, labels, indexed = libsvm.parse_libsvm(path, everything)
        return Samples(path, numbers, {"label": labels}, indexed=indexed)
    if any(line.lstrip().lower().startswith(("@relation", "@attribute")) for _, line in head):
        names, nominal, rows = arff.parse_arff(path, everything)
        has_header = True
    else:
        names, has_header, rows = delimited.parse_delimited(path, head, everything, has_header, known_width)
        nominal = []
    if not rows:
        raise InputError(path, "has no rows of data. Give a LIBSVM, ARFF, CSV or TSV file.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(path, f"two columns are named {repeated[0]}. Rename one.")
    for number, cells in rows:
        if len(cells) != len(names):
            raise InputError(path, f"the row has {len(cells)} cells, and should have {len(names)}. Mend it.", number)
    table = np.array([cells for _, cells in rows], object)
    numbers = np.array([number for number, _ in rows])
    return Samples(path, numbers, dict(zip(names, table.T, strict=True)), has_header, frozenset(nominal))
