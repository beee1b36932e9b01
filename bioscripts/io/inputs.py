"""Proteins from a mix of FASTA files, profiles, alignments and folders of them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..errors import CabinsError, Conflict, InputError
from ..protein import Protein
from .alignments import CLUSTAL_TITLE, STOCKHOLM_TITLE, parse_alignment
from .fasta import OnSkip, Record, check_same_record, parse_fasta
from .files import Line, file_id, files_in, numbered_lines, plain_name
from .formats import INPUT_ALIASES, INPUT_FORMATS
from .matrices import is_mtx, parse_hhm, parse_mtx
from .pssm import HEADER_LINES, check_same_sequence, is_pssm, parse_pssm
from .spool import Spool

__all__ = ["Reading", "read_inputs", "read_profile"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    input_format: str | None = None
    allow_nucleotides: bool = False
    keeps_alignments: bool = False


def _named_format(path: Path) -> str:
    ending = Path(plain_name(path).name.lower().removesuffix(".txt")).suffix[1:]
    ending = INPUT_ALIASES.get(ending, ending)
    return ending if ending in INPUT_FORMATS else "fasta"


def _format(path: Path, head: list[Line], asked: str | None) -> str:
    """Content decides. Only the name, or the user, can say that FASTA records are one alignment."""
    texts = [line.strip() for _, line in head]
    before_records = texts[: next((at for at, text in enumerate(texts) if text.startswith(">")), None)]
    has_records = len(before_records) < len(texts)
    if any(text.startswith("HHsearch") for text in before_records):
        return "hhm"
    if any(map(STOCKHOLM_TITLE.match, before_records)):
        return "stockholm"
    if not has_records:
        for name, fits in (
            ("clustal", any(map(CLUSTAL_TITLE.match, texts))),
            ("pssm", is_pssm(head)),
            ("mtx", is_mtx(head)),
        ):
            if fits:
                return name
    named = INPUT_ALIASES.get(asked, asked) if asked else _named_format(path)
    return "fasta" if has_records and not asked and named in ("pssm", "mtx") else named


def _opened(path: Path, asked: str | None) -> tuple[str, Iterable[Line]]:
    lines = numbered_lines(path)
    head = list(islice(lines, HEADER_LINES))
    return _format(path, head, asked), chain(head, lines)


def _parse_profile(path: Path, lines: Iterable[Line], kind: str, reading: Reading) -> Protein:
    if parser := {"pssm": parse_pssm, "hhm": parse_hhm, "mtx": parse_mtx}.get(kind):
        return parser(path, lines)
    return parse_alignment(path, lines, kind, reading.keeps_alignments, reading.allow_nucleotides)


def read_profile(path: Path) -> Protein:
    """A file that is known to be a profile, so FASTA in it is an alignment."""
    kind, lines = _opened(path, None)
    return _parse_profile(path, lines, kind, Reading(allow_nucleotides=True))


def _add_records(records: Iterable[Record], spool: Spool) -> None:
    with spool.whole_or_nothing():  # the last record of a truncated file would be cut short
        for record in records:
            if first := spool.record(record.id):
                check_same_record(first, record)
            else:
                spool.put(Protein(record.id, record.sequence), record.path, record.line)


def read_inputs(
    paths: Iterable[Path], spool: Spool, on_skip: OnSkip, reading: Reading, records: Iterable[Record] = ()
) -> None:
    """Fill `spool`. A profile pairs with the FASTA record that has its id."""
    if reading.input_format not in (None, *INPUT_FORMATS, *INPUT_ALIASES):
        raise CabinsError(f"{reading.input_format} is not one of the input formats: {', '.join(INPUT_FORMATS)}.")
    _add_records(records, spool)
    unusable: set[str] = set()
    with Spool() as profiles:
        for path in files_in(paths, "FASTA files, profiles or alignments"):
            kind = reading.input_format or _named_format(path)
            try:
                kind, lines = _opened(path, reading.input_format)
                if kind == "fasta":
                    _add_records(parse_fasta(path, lines, on_skip, reading.allow_nucleotides), spool)
                else:
                    _add_profile(_parse_profile(path, lines, kind, reading), path, profiles)
            except Conflict:
                raise
            except InputError as error:
                on_skip(error)
                if kind != "fasta":  # the sequence alone must not stand in for a profile that was meant to be used
                    unusable.add(file_id(path))
        for name in unusable:
            spool.remove(name)
        for protein in profiles:
            searched, record = profiles.record(protein.id), spool.record(protein.id)
            try:
                if searched and record:
                    check_same_sequence(searched.path, protein.sequence, record.path, record.sequence)
                spool.put(protein)
            except InputError as error:
                on_skip(error)
                spool.remove(protein.id)


def _add_profile(protein: Protein, path: Path, profiles: Spool) -> None:
    if other := profiles.record(protein.id):
        raise Conflict(path, f"it and {other.path} both give the id {protein.id}. Rename one.")
    if protein.profile and protein.profile.kind != "scores" and not protein.profile.entropy.any():
        log.warning("%s: it shows no relatives of the sequence. Expect less accuracy.", path)
    profiles.put(protein, path)
