"""Multiple alignments: A3M, A2M, aligned FASTA, Stockholm and Clustal. The first sequence is the query."""

import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import LONGEST_SEQUENCE, Protein
from .fasta import entries, looks_like_nucleotides
from .files import Line, file_id
from .profiles import letters_profile
from .pssm import HEADER_LINES

__all__ = ["CLUSTAL_TITLE", "STOCKHOLM_TITLE", "parse_alignment"]

DEEPEST, MOST_CELLS = 1_000_000, 500_000_000
STOCKHOLM_TITLE = re.compile(r"#\s*STOCKHOLM", re.IGNORECASE)
CLUSTAL_TITLE = re.compile(r"CLUSTAL|(MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment", re.IGNORECASE)
_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp|cons)\b", re.IGNORECASE)
_CONSENSUS = re.compile(r"(?:(\S*)_)?consensus\b", re.IGNORECASE)
_SYMBOLS = bytes.maketrans(b"*~_?", b"---X")  # a stop sign fills its column, but is no residue
_LAYOUT, _INSERTS = (string.whitespace + string.digits).encode(), (string.ascii_lowercase + ".").encode()
_ALLOWED = (string.ascii_letters + ".-").encode()
_GAP = ord("-")


@dataclass(frozen=True)
class _Row:
    line: int
    name: str
    text: str


def _sequences(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Without the structure and the consensus that HH-suite keeps among them. A user's query may be a consensus too."""
    rows = (row for row in rows if not _ANNOTATION.match(row.name))
    head = list(islice(rows, 2))
    if (
        len(head) == 2
        and (named := _CONSENSUS.match(head[0].name))
        and ("x" in head[0].text or named[1] == head[1].name.split()[0])
    ):
        del head[0]
    yield from head[:1]
    yield from (row for row in chain(head[1:], rows) if not _CONSENSUS.match(row.name))


def parse_alignment(path: Path, lines: Iterable[Line], kind: str, keeps_text: bool, allow_nucleotides: bool) -> Protein:
    """The query, named after the file, with the profile of its columns. In A3M and A2M, lower case is an insert."""
    has_inserts = kind in ("a3m", "a2m")
    filled = (line for line in lines if line[1].strip())
    rows = _blocks(path, filled, kind) if kind in ("stockholm", "clustal") else _records(path, filled)
    rows = _sequences(rows)
    if (first := next(rows, None)) is None:
        raise InputError(path, "the alignment has no sequences. Copy or make it again.")
    query = _letters(path, first)
    sequence = query.upper().translate(None, b".-").decode()
    width = len(query.translate(None, _INSERTS) if has_inserts else query)
    _check_query(path, first, sequence, width, allow_nucleotides)
    cells, texts = bytearray(), []
    for depth, row in enumerate(chain([first], rows), 1):
        letters = _letters(path, row)
        matched = letters.translate(None, _INSERTS) if has_inserts else letters
        if len(matched) != width:
            raise InputError(
                path,
                f"{row.name} has {len(matched)} columns and the first sequence {width}, so the file is truncated "
                "or not aligned. For separate proteins pass '--input-format fasta'; for lower-case inserts, 'a3m'.",
                row.line,
            )
        _check_size(path, depth, depth * max(width, len(sequence)), row.line)
        cells += matched
        if keeps_text:
            texts.append((row.name, letters))
    matrix = _on_query(np.frombuffer(cells, np.uint8).reshape(-1, width), query, has_inserts)
    if keeps_text and not (has_inserts and query.decode() == sequence):  # else the rows are A3M as they stand
        texts = [
            (name, row.tobytes().upper().replace(b".", b"-")) for (name, _), row in zip(texts, matrix, strict=True)
        ]
    others = "".join(f">{name}\n{letters.decode().replace('.', '')}\n" for name, letters in texts[1:])
    return Protein(file_id(path), sequence, letters_profile(matrix), alignment=others)


def _check_query(path: Path, first: _Row, sequence: str, width: int, allow_nucleotides: bool) -> None:
    if not 0 < len(sequence) <= LONGEST_SEQUENCE:
        problem = f"the first sequence, the query, has {len(sequence):,} residues; it needs 1 to {LONGEST_SEQUENCE:,}."
    elif not width:
        problem = "the query is all lower case, which in A3M means inserts. Pass '--input-format afa'."
    elif looks_like_nucleotides(sequence) and not allow_nucleotides:
        problem = f"{first.name} looks like DNA or RNA. Translate it, or pass --allow-nucleotides."
    else:
        return
    raise InputError(path, problem, first.line)


def _check_size(path: Path, depth: int, cells: int, line: int) -> None:
    if depth > DEEPEST or cells > MOST_CELLS:
        problem = f"past the limit of {DEEPEST:,} sequences or {MOST_CELLS:,} letters. Thin it, as hhfilter does."
        raise InputError(path, problem, line)


def _letters(path: Path, row: _Row) -> bytes:
    letters = row.text.encode().translate(_SYMBOLS, _LAYOUT)
    if foreign := letters.translate(None, _ALLOWED):
        symbol = foreign.decode(errors="replace")[0]
        raise InputError(path, f"{row.name} has {symbol!r}, which is no amino acid. Remove it.", row.line)
    return letters


def _on_query(matrix: np.ndarray, query: bytes, has_inserts: bool) -> np.ndarray:
    """One column for each residue of the query. Its own inserts have no relatives."""
    letters = np.frombuffer(query, np.uint8)
    is_residue = ~np.isin(letters, list(b".-"))
    is_column = ~np.isin(letters, list(_INSERTS)) if has_inserts else np.ones(len(letters), bool)
    if (is_residue == is_column).all():
        return matrix
    fitted = np.full((len(matrix), is_residue.sum()), _GAP, np.uint8)
    fitted[:, is_column[is_residue]] = matrix[:, is_residue[is_column]]
    fitted[0] = letters[is_residue]
    return fitted


def _records(path: Path, lines: Iterator[Line]) -> Iterator[_Row]:
    """FASTA records or, as PSICOV writes them, bare rows."""
    head: list[Line] = []
    for number, line in lines:
        if complex_ := re.fullmatch(r"#\d+(,\d+)+\s+[\d,]+", line.strip()):
            raise InputError(path, f"{complex_[0]} marks a complex. Give each chain an alignment of its own.", number)
        head.append((number, line))
        if line.lstrip().startswith(">"):
            for start, header, body in entries(path, chain(head, lines)):
                yield _Row(start, header.strip() or "a record", "".join(text for _, text in body))
            return
        if len(head) > HEADER_LINES:
            break
    yield from (_Row(at, f"row_{at}", line) for at, line in chain(head, lines) if not line.startswith("#"))


def _blocks(path: Path, lines: Iterable[Line], kind: str) -> Iterator[_Row]:
    """Lines of a name and some columns, in one block or several."""
    title = STOCKHOLM_TITLE if kind == "stockholm" else CLUSTAL_TITLE
    rows: dict[str, tuple[int, list[str]]] = {}
    has_begun = has_ended = False
    cells = number = 0
    for number, line in lines:
        words = line.split()
        if not has_begun:
            has_begun = bool(title.match(line.strip()))
        elif has_ended or (title.match(line) and (kind == "stockholm" or len(words) > 3)):
            raise InputError(path, "a second alignment starts here. Put each in a file of its own.", number)
        elif words[0] == "//":
            has_ended = True
        elif not words[0].startswith("#") and line.strip("*:. \t"):
            if len(words) < 2:
                raise InputError(
                    path, "the line is truncated: it needs a name and letters. Copy the file again.", number
                )
            rows.setdefault(words[0], (number, []))[1].append("".join(words[1:]))
            _check_size(path, len(rows), cells := cells + len(words[1]), number)
    if not has_begun:
        raise InputError(path, f"not a {kind.capitalize()} alignment: its title line is missing. Check --input-format.")
    if kind == "stockholm" and not has_ended:
        raise InputError(path, "truncated: the closing '//' is missing. Copy or make it again.", number)
    for name, (start, parts) in rows.items():
        yield _Row(start, name, "".join(parts))
