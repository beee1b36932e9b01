"""ASCII PSSMs from PSI-BLAST, old or new, and from MMseqs2."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import AMINO_ACIDS, LONGEST_SEQUENCE, Profile, Protein, residue_codes
from .files import Line, file_id, numbered_lines

__all__ = [
    "HEADER_LINES",
    "LOWEST_SCORE",
    "check_same_sequence",
    "is_pssm",
    "parse_pssm",
    "read_pssm",
    "relative_entropy",
]

Row = tuple[int, str, str, str]  # line, position, residue, numbers

HEADER_LINES = 20  # the column letters come within these
LOWEST_SCORE = -16  # stands for minus infinity, which BLAST prints as -I
WIDTHS = (20, 40, 41, 42)
_TITLE = "position-specific scoring matrix"
_ROW = re.compile(r"\s*(\d+)\s+([A-Za-z*-])(?![A-Za-z])")
_REMEDY = "Copy the file again or rerun the search."


def _column_letters(line: str) -> list[str] | None:
    letters = [word for word in line.upper().split() if len(word) == 1]
    return letters if sorted(letters[:20]) == sorted(AMINO_ACIDS) else None


def is_pssm(head: list[Line]) -> bool:
    return any(_TITLE in line.lower() or _column_letters(line) for _, line in head)


def relative_entropy(frequencies: np.ndarray) -> np.ndarray:
    """Of each row of 20 counts, as a share of its maximum. A row of zeros has none."""
    shares = frequencies / np.maximum(frequencies.sum(axis=1, keepdims=True), 1e-12)
    return -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1) / np.log(len(AMINO_ACIDS))


def read_pssm(path: Path) -> Protein:
    return parse_pssm(path, numbered_lines(path))


def parse_pssm(path: Path, lines: Iterable[Line]) -> Protein:
    """The protein takes the file's name as its id. Its indel value is the last column."""
    filled = ((number, line) for number, line in lines if line.strip())
    from_blast = False
    for _, line in filled:
        from_blast |= _TITLE in line.lower()
        if letters := _column_letters(line):
            break
    else:
        raise InputError(path, f"truncated, or not an ASCII PSSM: no line names the 20 amino acids. {_REMEDY}")
    rows: list[Row] = []
    footer = ""
    for number, line in filled:
        if not footer and (row := _ROW.match(line)):
            rows.append((number, row[1], row[2], line[row.end() :]))
        elif _column_letters(line):
            raise InputError(path, "a second PSSM starts here. Put each in a file of its own.", number)
        elif line.split()[0].isdigit():
            raise InputError(path, f"the row is truncated or out of place. {_REMEDY}", number)
        else:
            footer += line.lower()
        if len(rows) > LONGEST_SEQUENCE:
            raise InputError(path, f"more than the limit of {LONGEST_SEQUENCE:,} positions.", number)
    if not rows:
        raise InputError(path, f"truncated: the PSSM has no rows. {_REMEDY}")
    values = _values(path, rows)
    if from_blast and "lambda" not in footer:
        problem = f"truncated after position {len(rows)}: PSI-BLAST's closing 'K Lambda' table is missing. {_REMEDY}"
        raise InputError(path, problem, rows[-1][0])
    sequence = re.sub("[*-]", "X", "".join(letter for _, _, letter, _ in rows).upper())
    order = [letters.index(letter) for letter in AMINO_ACIDS]
    has_tail = bool(np.isfinite(values[:, 20]).any())
    # "inf" marks a weight too large to print.
    values = np.nan_to_num(values, nan=0, posinf=1, neginf=LOWEST_SCORE)
    profile = Profile(
        "pssm" if has_tail else "scores", values[:, order], values[:, 41], relative_entropy(values[:, 20:40])
    )
    return Protein(file_id(path), sequence, profile)


def _values(path: Path, rows: list[Row]) -> np.ndarray:
    """20 scores, 20 percentages, information and weight for each row; NaN for what a row leaves out."""
    values, first = np.full((len(rows), WIDTHS[-1]), np.nan, np.float32), min(int(rows[0][1]), 1)
    for expected, (number, position, _, _) in enumerate(rows, first):
        if int(position) != expected:
            raise InputError(path, f"position {position} stands where {expected} should. {_REMEDY}", number)
    # Narrow columns run together, as in "-10-11".
    text = re.sub(r"-I\b", str(LOWEST_SCORE), "\n".join(row[3] for row in rows))
    lines = text.replace("-", " -").split("\n")
    try:
        table = np.loadtxt(lines, np.float32, comments=None, ndmin=2) if text.strip() else values[:0]
    except ValueError:  # the rows differ in width, or one is damaged: go by row
        table = values[:0]
    if len(table) == len(rows) and table.shape[1] in WIDTHS:
        values[:, : table.shape[1]] = table
    else:
        for (number, *_), fields, row in zip(rows, map(str.split, lines), values, strict=True):
            row[: len(fields)] = _numbers(path, number, fields)
    if len(damaged := np.flatnonzero(~(np.abs(values[:, :20]) < 1000).all(axis=1))):
        raise InputError(path, f"a score is not a number between -999 and 999. {_REMEDY}", rows[damaged[0]][0])
    return values


def _numbers(path: Path, number: int, fields: list[str]) -> np.ndarray:
    if len(fields) not in WIDTHS:
        problem = f"the row is truncated or damaged: it has {len(fields)} numbers, not 20 or 42. {_REMEDY}"
        raise InputError(path, problem, number)
    try:
        return np.array(fields, np.float32)
    except ValueError as error:
        problem = f"the row is truncated, or holds something that is not a number. {_REMEDY}"
        raise InputError(path, problem, number) from error


def check_same_sequence(profile_path: Path, found: str, fasta_path: Path, wanted: str) -> None:
    """Refuse a profile that was made for another sequence. BLAST writes X for the letters it does not score."""
    length = min(len(found), len(wanted))
    differing = np.flatnonzero(residue_codes(found[:length]) != residue_codes(wanted[:length]))
    position = next(dropwhile(lambda at: found[at] == "X" and wanted[at] in "UO", differing), None)
    if position is not None:
        detail = f"position {position + 1} is {found[position]} here and {wanted[position]} there"
    elif len(found) != len(wanted):
        detail = f"it has {len(found)} positions and the sequence {len(wanted)}, so they part at position {length + 1}"
    else:
        return
    raise InputError(profile_path, f"does not match its sequence in {fasta_path}: {detail}. Rerun the search.")
