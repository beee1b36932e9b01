"""Columns of users' own labels, as spreadsheets hold them: classes or numbers."""

import math
import re
from collections import Counter
from collections.abc import Container
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..io.delimited import DASHES, MISSING, is_number
from ..io.tables import read_table
from ..protein import DISORDERED, ORDERED, PROTEIN_TASKS

__all__ = ["LabelColumn", "check_id", "class_key", "read_traits"]

DISORDER_WORDS = {
    **dict.fromkeys(("d", "disordered", "yes", "true"), DISORDERED),
    **dict.fromkeys(("o", "ordered", "no", "false"), ORDERED),
}
LONGEST_LABEL = 200
_BOUND = re.compile(r"[<>≤≥~]=?\s*-?[\d.]")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def class_key(name: str) -> str:
    """Words that differ only in case or spacing are one class. Single letters keep their case."""
    return " ".join(name.lower().split()) if len(name) > 1 else name


def check_id(table: Path, line: int, name: str, ids: Container[str]) -> str:
    """The id, which may be written as a whole FASTA header."""
    for spelling in (name, *name.removeprefix(">").split()[:1]):
        if spelling in ids:
            return spelling
    raise InputError(table, f"{name!r} is not an id in sequences.fasta. Add it, or remove its rows.", line)


class LabelColumn:
    """It holds numbers if every cell is one and they take over two values, else classes."""

    def __init__(self, table: Path, name: str) -> None:
        self._table, self._name = table, name
        self._cells: list[str] = []
        self._first_lines: dict[str, int] = {}
        self.unknown: str | float = ""

    def add(self, cell: str, line: int) -> None:
        self._cells.append(cell)
        self._first_lines.setdefault(cell, line)

    def labels(self, problems: dict[str, str]) -> np.ndarray | None:
        """One for each cell. A column that cannot be read goes into `problems`: it may not be wanted."""
        try:
            meanings = self._meanings([cell for cell in self._first_lines if cell.lower() not in MISSING])
        except InputError as error:
            problems[self._name] = str(error)
            return None
        return np.array([meanings.get(cell, self.unknown) for cell in self._cells])

    def _refusal(self, cell: str, problem: str) -> InputError:
        return InputError(self._table, f"{self._name} is {cell[:40]!r}, {problem}.", self._first_lines[cell])

    def _meanings(self, cells: list[str]) -> dict[str, str] | dict[str, float]:
        numbers = {cell: float(plain.replace(",", ".")) for cell in cells if is_number(plain := _plain_number(cell))}
        words = [cell for cell in cells if cell not in numbers and cell not in DASHES]
        if self._name in ("disorder", "p_disorder"):
            return {cell: self._disorder(cell, numbers.get(cell)) for cell in cells}
        is_censored = numbers and any(map(_BOUND.match, words))
        if self._name in PROTEIN_TASKS or (len(numbers) <= max(2, len(words)) and not is_censored):
            return self._classes(cells, {} if words or self._name in PROTEIN_TASKS else numbers)
        if words:
            raise self._refusal(words[0], "among numbers. Write a plain number, or leave the cell empty")
        if len(set(numbers.values())) <= 2:
            return self._classes(cells, numbers)
        commas = [cell for cell in numbers if "," in cell]
        if commas and all(map(_THOUSANDS.fullmatch, commas)):
            raise self._refusal(
                commas[0], "where the comma may mark thousands or decimals. Use a point, and no separator"
            )
        if endless := [cell for cell, value in numbers.items() if not abs(value) < 1e30]:
            raise self._refusal(endless[0], "which is too large. Leave the cell empty")
        self.unknown = math.nan
        return numbers

    def _disorder(self, cell: str, number: float | None) -> str:
        if number is not None and 0 <= number <= 1:
            return DISORDERED if number >= 0.5 else ORDERED
        if cell.lower() not in DISORDER_WORDS:
            raise self._refusal(cell, "but must be 1 or D for disordered, 0 or O for ordered, or empty")
        return DISORDER_WORDS[cell.lower()]

    def _classes(self, cells: list[str], numbers: dict[str, float]) -> dict[str, str]:
        """Each class gets its commonest spelling."""
        if long := [cell for cell in cells if len(cell) > LONGEST_LABEL]:
            raise self._refusal(long[0], f"longer than the limit of {LONGEST_LABEL} characters for a class")
        if len(set(numbers.values())) == 2:
            return {cell: f"{value:.15g}" for cell, value in numbers.items()}
        keys = {cell: class_key(cell) for cell in cells}
        words = {key for key in keys.values() if key not in DASHES}
        if len(words) > 1 and min(map(len, words)) > 1:  # beside one word, or symbols, a dash is a class
            keys = {cell: key for cell, key in keys.items() if key in words}
        spellings = {
            keys[cell]: " ".join(cell.split())
            for cell, _ in reversed(Counter(self._cells).most_common())
            if cell in keys
        }
        return {cell: spellings[key] for cell, key in keys.items()}


def _plain_number(cell: str) -> str:
    return cell.removesuffix("%").strip().replace("\N{MINUS SIGN}", "-")


def read_traits(table: Path, ids: Container[str], problems: dict[str, str]) -> dict[str, dict[str, str | float]]:
    """The known labels of each protein in ``proteins.tsv``."""
    rows: dict[str, tuple[int, dict[str, str]]] = {}
    columns: dict[str, LabelColumn] = {}
    for line, row in read_table(table, ("id",)):
        name = check_id(table, line, row.pop("id"), ids)
        first, earlier = rows.setdefault(name, (line, row))
        if differing := [key for key in row if key and row[key] != earlier[key]]:
            problem = f"{name} is also on line {first}, with another {differing[0]}. Keep one row for each protein."
            raise InputError(table, problem, line)
        for key in filter(None, row) if first == line else ():
            columns.setdefault(key, LabelColumn(table, key)).add(row[key], line)
    traits: dict[str, dict[str, str | float]] = {name: {} for name in rows}
    for key, column in columns.items():
        if (labels := column.labels(problems)) is not None:
            for name, label in zip(rows, labels.tolist(), strict=True):
                if label == label and label != "":  # NaN is unknown too
                    traits[name][key] = label
    return traits
