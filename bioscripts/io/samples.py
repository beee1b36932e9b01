"""Tables of samples for the SVM toolkit, from LIBSVM, ARFF, CSV or TSV files."""

import re
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy import sparse

from ..errors import InputError
from . import arff, delimited, libsvm
from .files import numbered_lines

__all__ = ["Samples", "read_samples"]

HEAD_LINES = 200
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_AMBIGUOUS_COMMA = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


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
        """Whether most cells are numbers: a stray word is then an error, and no category."""
        cells = self.columns[name][~self.is_missing(name)]
        trial = cells[:: max(1, len(cells) // 200)]
        return name not in self.nominal and 2 * sum(map(delimited.is_number, trial)) >= len(trial)

    def numbers(self, name: str) -> np.ndarray:
        """NaN where a cell is missing."""
        cells, is_missing = self.columns[name], self.is_missing(name)
        with_comma = [row for row, cell in enumerate(cells) if "," in cell]
        if with_comma and all(_AMBIGUOUS_COMMA.fullmatch(cells[row]) for row in with_comma):
            raise self.refusal(
                name, with_comma[0], "whose comma may mark decimals or thousands. Use a point or nothing"
            )
        values = np.full(len(cells), np.nan)
        for row in np.flatnonzero(~is_missing).tolist():
            if not delimited.is_number(cells[row]):
                raise self.refusal(name, row, "but its other cells are numbers. Mend it, or leave it empty")
            values[row] = float(cells[row].replace(",", "."))
        if len(huge := np.flatnonzero(np.abs(values) > libsvm.LARGEST_VALUE)):
            raise self.refusal(name, huge[0], f"beyond the limit of {libsvm.LARGEST_VALUE:g}. Leave it empty")
        return values

    def refusal(self, name: str, row: int, reason: str) -> InputError:
        return InputError(self.path, f"column {name} has {self.columns[name][row]!r}, {reason}.", self.lines[row])


def read_samples(path: Path, has_header: bool | None = None) -> Samples:
    """The content decides the format. `has_header` overrides the guess for CSV and TSV."""
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip())
    head = list(islice((each for each in lines if not each[1].lstrip().startswith("%")), HEAD_LINES))
    everything = chain(head, lines)
    if libsvm.is_libsvm(head):
        numbers, labels, indexed = libsvm.parse_libsvm(path, everything)
        return Samples(path, numbers, {"label": labels}, indexed=indexed)
    if any(line.lstrip().lower().startswith(("@relation", "@attribute")) for _, line in head):
        names, nominal, rows = arff.parse_arff(path, everything)
        has_header = True
    else:
        names, has_header, rows = delimited.parse_delimited(path, head, everything, has_header)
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
