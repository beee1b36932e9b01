"""Weka's ARFF, dense or sparse. SciPy's reader refuses sparse rows, strings and ranges such as ``integer [1,10]``."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .files import Line

__all__ = ["parse_arff"]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|[,\t]) *((?:\d+ +)?(?:{_QUOTED})|[^,\t]*)")


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _cells(text: str) -> list[str]:
    if not any(mark in text for mark in "'\"\t"):
        return [cell.strip() for cell in text.split(",")]
    return [cell.strip() for cell in _CELL.findall(re.sub(r",\t+", ",", text.strip()))]


def _without_comment(line: str) -> str:
    return (re.sub(rf"({_QUOTED})|%.*", lambda found: found[1] or "", line) if "%" in line else line).strip()


def parse_arff(path: Path, lines: Iterable[Line]) -> tuple[list[str], list[str], list[tuple[int, list[str]]]]:
    """The names of all attributes, those of the nominal ones, and each row's line and cells."""
    content = ((number, text) for number, line in lines if (text := _without_comment(line)))
    names: list[str] = []
    declared: dict[int, list[str]] = {}
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@attribute"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)) or found[2].lower().startswith("relational"):
            raise InputError(path, "expected '@attribute name type', with a numeric, nominal or string type.", number)
        names.append(_unquoted(found[1]))
        if found[2].startswith("{"):
            declared[len(names) - 1] = [_unquoted(value) for value in _cells(found[2].strip("{} "))]
    # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
    absent = [declared.get(index, ["0"])[0] for index in range(len(names))]
    allowed = {index: {"?", *map(str.lower, values)} for index, values in declared.items()}
    rows = []
    for number, line in content:
        cells = _sparse_cells(path, number, line, absent) if line.startswith("{") else _dense_cells(line)
        for index in (index for index in allowed if len(cells) == len(names)):
            if cells[index].lower() not in allowed[index]:
                raise InputError(
                    path, f"{cells[index]!r} is not a declared value of {names[index]}. Mend either.", number
                )
        rows.append((number, cells))
    return names, [names[index] for index in declared], rows


def _dense_cells(line: str) -> list[str]:
    cells = _cells(line)
    cells = cells if len(cells) > 1 and "," in line else re.findall(rf"{_QUOTED}|\S+", line)
    return list(map(_unquoted, cells)) if "'" in line or '"' in line else cells


def _sparse_cells(path: Path, number: int, line: str, absent: list[str]) -> list[str]:
    cells = absent.copy()
    for entry in filter(None, _cells(line.strip("{} "))):
        index, _, value = entry.partition(" ")
        if not index.isdecimal() or int(index) >= len(cells):
            raise InputError(path, f"{entry!r} should be an attribute's number, from 0, and a value.", number)
        cells[int(index)] = _unquoted(value.strip())
    return cells
