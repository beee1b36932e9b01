"""LIBSVM's data format: a label, then ``index:value`` for each feature that is not zero."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse

from ..errors import InputError
from .files import Line

__all__ = ["LARGEST_VALUE", "is_libsvm", "parse_libsvm"]

LARGEST_INDEX = 20_000_000
LARGEST_VALUE = 1e100  # squares of differences must stay finite
_ROW = re.compile(r"\s*([^\s:,;]+\s+)?(qid:\d+\s+)?\d+:[^\s,;:]+(\s+\d+:[^\s:]+)*\s*(#.*)?")


def is_libsvm(head: list[Line]) -> bool:
    rows = [line for _, line in head if not line.lstrip().startswith("#") and len(line.split()) > 1]
    return 2 * sum(bool(_ROW.fullmatch(line)) for line in rows) > len(rows)


def parse_libsvm(path: Path, lines: Iterable[Line]) -> tuple[np.ndarray, np.ndarray, sparse.csr_matrix]:
    """Line numbers, labels as text, and the features with index i in column i. ``?`` and ``nan`` are missing."""
    numbers, labels, indices, values = [], [], [], []
    for number, line in lines:
        if not (fields := line.partition("#")[0].split()):
            continue
        label = "" if ":" in fields[0] else fields.pop(0)
        pairs = [field.split(":") for field in fields if not field.startswith("qid:")]
        try:
            indices.append(np.array([int(index) for index, _ in pairs], np.int64))
            values.append(np.array([float("nan" if value == "?" else value) for _, value in pairs]))
        except (ValueError, OverflowError) as error:
            raise InputError(
                path, "after its label, each field of a row must be index:number. Mend it.", number
            ) from error
        if (
            len(set(indices[-1].tolist())) < len(pairs)
            or not ((indices[-1] >= 0) & (indices[-1] <= LARGEST_INDEX)).all()
        ):
            raise InputError(path, f"an index is repeated, or not within 0 to {LARGEST_INDEX:,}. Mend it.", number)
        if (np.abs(values[-1]) > LARGEST_VALUE).any():
            raise InputError(path, f"a value is beyond the limit of {LARGEST_VALUE:g}. Mend it.", number)
        numbers.append(number)
        labels.append(label)
    columns, starts = np.concatenate(indices), np.cumsum([0, *map(len, indices)])
    matrix = sparse.csr_matrix((np.concatenate(values), columns, starts), (len(labels), columns.max(initial=0) + 1))
    return np.array(numbers), np.array(labels, object), matrix.sorted_indices()
