"""Dataset folders: ``sequences.fasta``, ``residues.tsv`` or ``proteins.tsv``, and optionally ``profiles/``."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import CabinsError, InputError
from ..io.fasta import entries, fasta_text, parse_fasta, unique_records
from ..io.files import file_id, numbered_lines, plain_name, publishing
from ..io.inputs import read_profile
from ..io.pssm import check_same_sequence
from ..io.tables import header_line, read_table, residue_lines
from ..protein import MAXIMUM_AREAS, SS3, SS8, SS_RULES, Protein, reduce_states, residue_codes
from .dataset import Dataset
from .labels import LabelColumn, check_id, read_traits
from .names import MEMBERS

__all__ = ["read_folder", "write_folder"]

STATES = {"ss3": SS3, "ss8": SS8}
NUMBERS = ("rsa", "asa", "segment")
UNKNOWN = ("", "?", "X", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE")
COIL = ("-", "_", "~", "L", "P")


def _member(folder: Path, pattern: str) -> Path | None:
    found = [path for path in sorted(folder.iterdir()) if re.fullmatch(pattern, plain_name(path).name, re.IGNORECASE)]
    exact = [path for path in found if path.name in ("sequences.fasta", "residues.tsv", "proteins.tsv")]
    if len(exact or found) > 1:
        raise InputError(folder, f"has both {found[0].name} and {found[1].name}. Remove one.")
    return next(iter(exact or found), None)


def read_folder(folder: Path) -> Dataset:
    fasta, table, traits_table = (_member(folder, pattern) for pattern in MEMBERS)
    if not fasta or not (table or traits_table):
        lacking = "residues.tsv or proteins.tsv" if fasta else "sequences.fasta"
        remedy = "A dataset folder needs sequences.fasta, and labels in residues.tsv or proteins.tsv (or .csv)."
        raise InputError(folder, f"has no {lacking}. {remedy}")
    skipped: list[CabinsError] = []
    records = unique_records(parse_fasta(fasta, numbered_lines(fasta), skipped.append, allow_nucleotides=True))
    if not records:
        raise skipped[0]
    # A skipped record has no sequence, and its rows are passed over.
    sequences = {
        word: ""
        for _, header, _ in (entries(fasta, numbered_lines(fasta)) if skipped else ())
        for word in header.split()[:1]
    }
    sequences |= {record.id: record.sequence for record in records}
    problems: dict[str, str] = {}
    columns = _read_columns(table, sequences, problems) if table else {}
    traits = read_traits(traits_table, sequences, problems) if traits_table else {}
    profiles = _profile_files(folder / "profiles", sequences)
    proteins = []
    for name, sequence in ((record.id, record.sequence) for record in records):
        protein = replace(_labelled(name, sequence, columns.get(name, {})), traits=traits.get(name, {}))
        if name in profiles:
            found = read_profile(profiles[name])
            check_same_sequence(profiles[name], found.sequence, fasta, sequence)
            protein = replace(protein, profile=found.profile)
        proteins.append(protein)
    dataset = Dataset(
        folder.resolve().name, proteins, split="related", problems=problems, skipped=list(map(str, skipped))
    )
    return dataset.with_rule(_rule_of(table or folder, proteins))


def _profile_files(folder: Path, sequences: dict[str, str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if (name := file_id(path)) in sequences and files.setdefault(name, path) != path:
            raise InputError(path, f"is a second profile for {name}, after {files[name].name}. Remove one.")
    if not files and any(folder.glob("[!.]*")):
        raise InputError(folder, "no file is named after a sequence. Name each profile <id>.pssm.")
    return files


def _read_columns(table: Path, sequences: dict[str, str], problems: dict[str, str]) -> dict[str, dict[str, np.ndarray]]:
    columns: dict[str, dict[str, np.ndarray]] = {}
    first_lines: dict[str, list[int]] = {}
    own: dict[str, LabelColumn] = {}
    places: list[tuple[str, int]] = []
    for line, row in read_table(table, ("id", "pos")):
        name = check_id(table, line, row["id"], sequences)
        if not first_lines:
            own = {
                key: LabelColumn(table, key) for key in row if key and key not in (*STATES, *NUMBERS, "id", "pos", "aa")
            }
        if not (sequence := sequences[name]):
            continue
        if name not in columns:
            columns[name] = {key: np.full(len(sequence), "", "U1") for key in STATES if key in row}
            columns[name] |= {key: np.full(len(sequence), np.nan) for key in NUMBERS if key in row}
            first_lines[name] = [0] * len(sequence)
        try:
            position = _position(row, sequence)
            if first_lines[name][position]:
                raise ValueError(f"position {position + 1} is also on line {first_lines[name][position]}. Remove one")
            first_lines[name][position] = line
            for key, values in columns[name].items():
                if (cell := row[key].upper()) not in UNKNOWN:
                    values[position] = _state(key, cell) if key in STATES else _number(key, cell)
        except ValueError as error:
            raise InputError(table, f"{name}: {error}.", line) from error
        if own:
            places.append((name, position))
            for key, column in own.items():
                column.add(row[key], line)
    for key, column in own.items():
        if (labels := column.labels(problems)) is not None:
            for (name, position), label in zip(places, labels, strict=True):
                if key not in columns[name]:
                    columns[name][key] = np.full(len(sequences[name]), column.unknown, labels.dtype)
                columns[name][key][position] = label
    rsa = np.concatenate([[np.nan], *(each["rsa"] for each in columns.values() if "rsa" in each)])
    if (rsa > 0).any() and np.nanmax(rsa) < 2:
        raise InputError(table, "rsa looks like a fraction, but must be in percent. Multiply it by 100.")
    return columns


def _position(row: dict[str, str], sequence: str) -> int:
    number = _number("pos", row["pos"])
    if not number.is_integer() or not 1 <= number <= len(sequence):
        raise ValueError(f"pos is {row['pos']}, but must run from 1 to {len(sequence)}")
    position = int(number) - 1
    if row.get("aa", "").upper() not in ("", sequence[position]):
        raise ValueError(f"position {position + 1} is {row['aa']} here and {sequence[position]} in sequences.fasta")
    return position


def _state(column: str, cell: str) -> str:
    state = "C" if cell in COIL else cell
    if len(state) != 1 or state not in STATES[column]:
        raise ValueError(f"{column} is {cell!r}, but must be one of {' '.join(STATES[column])}, or empty")
    return state


def _number(column: str, cell: str) -> float:
    try:
        # No value here reaches 1,000, so a comma can only be a decimal mark. Positions do reach it.
        value = float(cell.removesuffix("%").replace(",", "" if column == "pos" else "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"{column} is {cell!r}, but must be a number, zero or more")
    return value


def _labelled(name: str, sequence: str, columns: dict[str, np.ndarray]) -> Protein:
    labels = {key: values for key, values in columns.items() if key not in NUMBERS}
    if "p_disorder" in labels and "disorder" not in labels:  # as in a result
        labels["disorder"] = labels.pop("p_disorder")
    if "rsa" in columns or "asa" in columns:
        from_area = 100 * columns.get("asa", np.nan) / MAXIMUM_AREAS[residue_codes(sequence)]
        rsa = columns.get("rsa", from_area)
        labels["rsa"] = np.minimum(np.where(np.isnan(rsa), from_area, rsa), 100)
    segment = columns.get("segment", np.zeros(0))
    known = np.flatnonzero(~np.isnan(segment))
    return Protein(name, sequence, labels=labels, breaks=tuple(known[1:][np.diff(segment[known]) != 0].tolist()))


def _rule_of(table: Path, proteins: Sequence[Protein]) -> str:
    """The first rule by which the table's eight states give its three."""
    both = [protein.labels for protein in proteins if {"ss3", "ss8"} <= protein.labels.keys()]
    ss3, ss8 = (np.concatenate([[""], *(labels[key] for labels in both)]) for key in STATES)
    known = (ss3 != "") & (ss8 != "")
    for rule in SS_RULES:
        if (reduce_states(ss8[known], rule) == ss3[known]).all():
            return rule
    raise InputError(table, f"ss3 follows from ss8 by no known rule ({', '.join(SS_RULES)}). Remove one column.")


def write_folder(folder: Path, proteins: Sequence[Protein]) -> None:
    """Sequences and labels. Profiles are files of their own."""
    names = [key for key in ("ss3", "ss8", "rsa", "disorder") if any(key in protein.labels for protein in proteins)]
    names.append("segment")
    rows = (residue_lines(each, {**each.labels, "segment": each.segments + 1}, names) for each in proteins)
    with (
        publishing(folder, last="sequences.fasta") as staged,
        staged("residues.tsv").open("w", encoding="utf-8") as stream,
    ):
        stream.writelines([header_line(names), *rows])
        staged("sequences.fasta").write_text(fasta_text(proteins), encoding="utf-8")
