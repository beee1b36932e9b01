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


def parse_arff(path: Path, lines: Iterable[Line]) -> tuple[list[str], list[str], list[tuple[int, list[str]]]]:
    """The names of all attributes, those of the nominal ones, and each row's line and cells."""
    content = ((number, line.strip()) for number, line in lines if not line.lstrip().startswith("%"))
    names, nominal, absent = [], [], []
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@attribute"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)) or found[2].lower().startswith("relational"):
            raise InputError(path, "expected '@attribute name type', with a numeric, nominal or string type.", number)
        names.append(_unquoted(found[1]))
        is_nominal = found[2].startswith("{")
        nominal += names[-1:] * is_nominal
        # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
        absent.append(_unquoted(_cells(found[2].strip("{} "))[0]) if is_nominal else "0")
    rows = []
    for number, line in content:
        if not line.startswith("{"):
            cells = _cells(line)
            rows.append((number, list(map(_unquoted, cells)) if "'" in line or '"' in line else cells))
            continue
        cells = absent.copy()
        for entry in filter(None, _cells(line.strip("{} "))):
            index, _, value = entry.partition(" ")
            if not index.isdecimal() or int(index) >= len(names):
                raise InputError(path, f"{entry!r} should be an attribute's number, from 0, and a value.", number)
            cells[int(index)] = _unquoted(value.strip())
        rows.append((number, cells))
    return names, nominal, rows
