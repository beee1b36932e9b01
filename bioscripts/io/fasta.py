"""FASTA files, as they come."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..errors import CabinsError, Conflict, InputError
from ..protein import LONGEST_SEQUENCE, Protein
from .files import Line, file_id, numbered_lines

__all__ = [
    "OnSkip",
    "Record",
    "check_same_record",
    "entries",
    "fasta_text",
    "looks_like_nucleotides",
    "parse_fasta",
    "read_fasta",
    "refuse",
    "unique_records",
]

log = logging.getLogger(__name__)

OnSkip = Callable[[CabinsError], None]

SHORTEST_NUCLEOTIDES, NUCLEOTIDE_SHARE = 30, 0.95
LARGEST_RECORD = 20 * LONGEST_SEQUENCE  # a shorter one that is too long is only skipped
NARROWEST_WRAP = 30
_LAYOUT = re.compile(r"[\s\d]+")  # spaces and position numbers, as in GenBank
_FOREIGN = re.compile(r"[^A-Za-z*.\-]")
_BARE_SEQUENCE = re.compile(r"[A-Z*.\-\s\d]+|[a-z*.\-\s\d]+")


@dataclass(frozen=True)
class Record:
    id: str
    sequence: str
    path: Path
    line: int


def refuse(error: CabinsError) -> None:
    raise error


def read_fasta(path: Path) -> list[Record]:
    """Every record, where none may be bad."""
    return unique_records(parse_fasta(path, numbered_lines(path), refuse, allow_nucleotides=True))


def parse_fasta(path: Path, lines: Iterable[Line], on_skip: OnSkip, allow_nucleotides: bool) -> Iterator[Record]:
    """Records with upper-case sequences. The id is the header's first word. Bad records go to `on_skip`."""
    warned: set[str] = set()
    for start, header, body in entries(path, lines):
        try:
            if not header.split():
                raise InputError(path, "the header has no id. Put a name after '>'.", start)
            name = header.split()[0]
            if re.match("(P1|F1|DL|DC|RL|RC);", name):
                raise InputError(
                    path, f"{name} is a PIR record, whose second line is no sequence. Save it as FASTA.", start
                )
            sequence, remarks = _clean(path, name, start, body, allow_nucleotides)
        except InputError as error:
            on_skip(error)
            continue
        for remark in sorted(remarks - warned):
            log.warning("%s, line %d: %s (in %s, and in any later record).", path, start, remark, name)
        warned |= remarks
        yield Record(name, sequence, path, start)


def entries(path: Path, lines: Iterable[Line]) -> Iterator[tuple[int, str, list[Line]]]:
    """Each record's line number, header and other lines."""
    start, header, size = 0, "", 0
    body: list[Line] = []
    for number, line in chain(lines, [(0, ">")]):
        # A byte-order mark is left inside files that were joined.
        text = line.strip().lstrip("\ufeff")
        if not text.startswith(">"):
            if text and not text.startswith((";", "#", "//")):
                body.append((number, text))
                if (size := size + len(text)) > LARGEST_RECORD:
                    problem = f"the record is far past the limit of {LONGEST_SEQUENCE:,} residues."
                    raise InputError(path, f"{problem} Is this a genome? Give its proteins.", start or 1)
            continue
        if start:
            yield start, header, body
        elif not number:
            yield _bare_entry(path, body)
        elif stray := [at for at, title in body if re.fullmatch(r"[A-Z*]{12,}|[a-z*]{12,}", title)]:
            raise InputError(path, "a sequence comes before the first header. Put a '>name' line above it.", stray[0])
        start, header, body, size = number, text[1:], [], 0


def _bare_entry(path: Path, body: list[Line]) -> tuple[int, str, list[Line]]:
    """A file with no header is one sequence, named after the file."""
    if not body:
        raise InputError(path, "the file is empty. Give FASTA, a profile or an alignment.")
    for number, text in body:
        if not _BARE_SEQUENCE.fullmatch(text):
            raise InputError(
                path, "neither FASTA, where a record starts with '>', nor a profile or an alignment.", number
            )
    # Wrapping gives lines, and blocks within a line, of one length. Names or a list of peptides do not.
    lines = [(number, blocks) for number, text in body if (blocks := re.sub(r"^[\d\s]+|[\d\s]+$", "", text).split())]
    widths = [sum(map(len, blocks)) for _, blocks in lines]
    for at, (number, blocks) in enumerate(lines):
        is_narrow = at > 0 and widths[0] == widths[-1] < NARROWEST_WRAP
        is_uneven = not _is_even([len(block.rstrip("*")) for block in blocks]) or not _is_even(
            [widths[0], *widths[max(0, at - 1) : at + 1]]
        )
        if is_narrow or is_uneven or re.search(r"\d", "".join(blocks)):
            problem = "there is no header, and this does not look like one sequence. Put a '>name' line above each."
            raise InputError(path, problem, number)
    return body[0][0], file_id(path), body


def _is_even(lengths: list[int]) -> bool:
    """Whether all are equal, except that the last may be less."""
    return len(set(lengths[:-1])) <= 1 and lengths[-1] <= lengths[0]


def _clean(path: Path, name: str, start: int, body: list[Line], allow_nucleotides: bool) -> tuple[str, set[str]]:
    pieces = [_LAYOUT.sub("", text) for _, text in body]
    for (number, _), piece in zip(body, pieces, strict=True):
        if foreign := _FOREIGN.search(piece):
            raise InputError(path, f"{name} has {foreign.group()!r}, which is no amino acid. Remove it.", number)
    letters = "".join(pieces).upper()
    ungapped = letters.replace("-", "").replace(".", "")
    sequence = ungapped.rstrip("*")
    if not sequence:
        raise InputError(path, f"{name} has no residues. Add its sequence or remove the header.", start)
    if len(sequence) > LONGEST_SEQUENCE:
        raise InputError(path, f"{name} has {len(sequence):,} residues; the limit is {LONGEST_SEQUENCE:,}.", start)
    if not allow_nucleotides and looks_like_nucleotides(sequence):
        raise InputError(path, f"{name} looks like DNA or RNA. Translate it, or pass --allow-nucleotides.", start)
    remarks = {
        "gaps were removed": ungapped != letters,
        "a stop sign inside the sequence became X": "*" in sequence,
        "U is read as C, O as K, and B, J, X and Z as unknown": re.search("[UOBJXZ]", sequence),
    }
    return sequence.replace("*", "X"), {remark for remark, applies in remarks.items() if applies}


def looks_like_nucleotides(sequence: str) -> bool:
    # Repeats such as poly-alanine or (GA)n are proteins, so three of the bases must occur.
    return (
        len(sequence) >= SHORTEST_NUCLEOTIDES
        and sum(map(sequence.count, "ACGTUN")) >= NUCLEOTIDE_SHARE * len(sequence)
        and len(set(sequence) & set("ACGTU")) >= 3
    )


def unique_records(records: Iterable[Record]) -> list[Record]:
    """A repeated record is one protein. One id on two sequences is an error."""
    seen: dict[str, Record] = {}
    for record in records:
        check_same_record(seen.setdefault(record.id, record), record)
    return list(seen.values())


def check_same_record(first: Record, second: Record) -> None:
    if first.sequence != second.sequence:
        problem = f"{second.id} also names another sequence, at {first.path}, line {first.line}. Rename one."
        raise Conflict(second.path, problem, second.line)


def fasta_text(proteins: Iterable[Protein]) -> str:
    return "".join(f">{protein.id}\n{protein.sequence}\n" for protein in proteins)
