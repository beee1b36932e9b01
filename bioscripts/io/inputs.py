"""Proteins from a mix of FASTA files, PSSMs and folders of them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ..errors import CabinsError, InputError
from ..protein import Protein
from .fasta import OnSkip, Record, parse_fasta, unique_records
from .files import file_id, numbered_lines, plain_name
from .pssm import HEADER_LINES, check_same_sequence, is_pssm, parse_pssm

__all__ = ["read_inputs"]

log = logging.getLogger(__name__)

ALIGNMENT_ENDINGS = (".a3m", ".a2m", ".afa", ".aln")


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        elif found := sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")):
            yield from found
        else:
            raise InputError(path, "the folder has no files. Give FASTA files or ASCII PSSMs.")


def read_inputs(
    paths: Iterable[Path], on_skip: OnSkip, allow_nucleotides: bool = False, records: Iterable[Record] = ()
) -> list[Protein]:
    """A file's content decides its format. A profile pairs with the FASTA record that has its id."""
    records = list(records)
    profiles: dict[str, tuple[Path, Protein]] = {}
    unusable: set[str] = set()
    for path in {file.resolve(): file for file in _files(paths)}.values():
        ending, lines = plain_name(path).suffix.lower(), numbered_lines(path)
        is_profile = ending in (".pssm", *ALIGNMENT_ENDINGS)
        try:
            if ending in ALIGNMENT_ENDINGS:
                raise InputError(path, "alignments are not read. Make a PSSM of it with 'psiblast -in_msa'.")
            head = list(islice(lines, HEADER_LINES))
            is_profile = not any(line.lstrip().startswith(">") for _, line in head) and (is_profile or is_pssm(head))
            if not is_profile:
                records += list(parse_fasta(path, chain(head, lines), on_skip, allow_nucleotides))
                continue
            found = parse_pssm(path, chain(head, lines))
        except InputError as error:
            on_skip(error)
            if is_profile:  # the sequence alone must not stand in for a profile that was meant to be used
                unusable.add(file_id(path))
            continue
        if found.profile and found.profile.kind == "pssm" and not found.profile.entropy.any():
            log.warning("%s: its percentages show no relatives of the sequence. Expect less accuracy.", path)
        if (other := profiles.setdefault(found.id, (path, found))[0]) != path:
            raise CabinsError(f"{other} and {path} both give the id {found.id}. Rename one.")
    proteins = []
    for record in unique_records(records):
        if record.id in profiles:
            path, protein = profiles.pop(record.id)
            try:
                check_same_sequence(path, protein.sequence, record.path, record.sequence)
                proteins.append(replace(protein, sequence=record.sequence))
            except InputError as error:
                on_skip(error)
        elif record.id not in unusable:
            proteins.append(Protein(record.id, record.sequence))
    return proteins + [protein for _, protein in profiles.values()]
