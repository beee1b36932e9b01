"""Profiles that come as matrices of other programs: HH-suite's ``.hhm`` and PSIPRED's ``.mtx``."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import AMINO_ACIDS, LONGEST_SEQUENCE, Profile, Protein
from .files import Line, file_id
from .profiles import BACKGROUND, log_odds
from .pssm import LOWEST_SCORE

__all__ = ["is_mtx", "parse_hhm", "parse_mtx"]

MTX_COLUMNS = "-ABCDEFGHIKLMNPQRSTVWXYZU*"
MTX_PARAMETERS, MTX_SCALE = 12, 100
HHM_SCALE, HHM_NEFF_COLUMN = 1000, 7
EVIDENCE_PER_SEQUENCE = 2  # a column has about twice as many kinds of residue as effective sequences
_REMEDY = "Copy or make it again."


def _words(lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    return ((number, words) for number, line in lines if (words := line.split()))


def _numbers(path: Path, number: int, words: list[str], count: int) -> np.ndarray:
    """The first `count` of them. HH-suite's ``*`` is minus the logarithm of zero."""
    try:
        return np.array([99_999 if word == "*" else int(word) for word in words[:count]], np.int32).reshape(count)
    except (ValueError, OverflowError) as error:
        raise InputError(
            path, f"the row is truncated or damaged: it needs {count} numbers. {_REMEDY}", number
        ) from error


def _length(path: Path, number: int, word: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word) or not 0 < int(word) <= LONGEST_SEQUENCE:
        raise InputError(path, f"the length is {word[:20]!r}; it must be 1 to {LONGEST_SEQUENCE:,}.", number)
    return int(word)


def _protein(path: Path, letters: str, scores: np.ndarray, length: int) -> Protein:
    if not len(letters) == len(scores) == length:
        raise InputError(
            path, f"truncated or damaged: it announces {length} positions and has {len(scores)}. {_REMEDY}"
        )
    nothing = np.zeros(length)
    return Protein(file_id(path), re.sub("[^A-Z]", "X", letters.upper()), Profile("scores", scores, nothing, nothing))


def is_mtx(head: list[Line]) -> bool:
    text = "\n".join(line.strip() for _, line in head if line.strip())
    return bool(re.match(r"\d+\n[A-Za-z*]+\n-?\d\.\d+e", text))


def parse_mtx(path: Path, lines: Iterable[Line]) -> Protein:
    rows = _words(lines)
    head = list(islice(rows, 2 + MTX_PARAMETERS))
    if len(head) < 2 + MTX_PARAMETERS:
        raise InputError(path, f"truncated, or not an .mtx profile. {_REMEDY}")
    length = _length(path, head[0][0], head[0][1][0])
    table = [_numbers(path, *row, len(MTX_COLUMNS)) for row in islice(rows, length + 1)]
    scores = np.reshape(table, (-1, len(MTX_COLUMNS)))[:, [MTX_COLUMNS.index(letter) for letter in AMINO_ACIDS]]
    return _protein(path, head[1][1][0], np.maximum(scores / MTX_SCALE, LOWEST_SCORE), length)


def parse_hhm(path: Path, lines: Iterable[Line]) -> Protein:
    """Its frequencies have no pseudocounts unless it says so; they get ours, by each column's diversity."""
    rows, length, has_pseudocounts = _words(lines), 0, False
    for number, words in rows:
        if words[0] == "LENG" and len(words) > 1:
            length = _length(path, number, words[1])
        has_pseudocounts |= words[:2] == ["PCT", "true"]
        if words[0] == "HMM" and sorted(words[1:]) == sorted(AMINO_ACIDS) and length:
            order = [words.index(letter) - 1 for letter in AMINO_ACIDS]
            break
    else:
        raise InputError(path, f"truncated, or not an HHM profile: it needs a LENG line and an HMM line. {_REMEDY}")
    body = list(islice(rows, 2, 2 * length + 4))
    if len(body) != 2 * length + 1 or body[-1][1] != ["//"]:
        problem = f"truncated, or more than one profile: '//' must end the file after {length} positions. {_REMEDY}"
        raise InputError(path, problem, body[-1][0] if body else number)
    emitted, moves = body[:-1:2], body[1::2]
    bits = np.array([_numbers(path, at, words[2:], len(order))[order] for at, words in emitted]) / HHM_SCALE
    diversity = np.array([_numbers(path, *row, HHM_NEFF_COLUMN + 1)[-1:] for row in moves]) / HHM_SCALE
    observed = np.exp2(-np.maximum(bits, 0)) + 1e-9 * BACKGROUND
    observed /= observed.sum(axis=1, keepdims=True)
    evidence = 1e6 if has_pseudocounts else EVIDENCE_PER_SEQUENCE * np.clip(diversity - 1, 0, len(order))
    return _protein(path, "".join(words[0][0] for _, words in emitted), log_odds(observed, evidence), length)
