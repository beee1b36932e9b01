"""Labelled chains from PDB and mmCIF files, by real ``mkdssp``."""

import re
import string
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gemmi
import numpy as np

from ..errors import CabinsError, InputError
from ..protein import DISORDERED, ORDERED, Protein
from .dssp import parse_dssp
from .fasta import OnSkip
from .files import Line, file_id, numbered_lines
from .programs import run_program

__all__ = ["Labelling", "read_structure"]

# mkdssp 4 insists on both lines.
PREAMBLE = f"{'HEADER    PROTEIN':<50}01-JAN-00   XXXX\nCRYST1{'    1.000' * 3}{'  90.00' * 3} P 1           1\n"
CHAIN_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits
BACKBONE = ("N", "CA", "C", "O")
MOST_RESIDUES, MOST_ATOMS = 9999, 99_000  # that the PDB format can number
PEPTIDES = (gemmi.PolymerType.PeptideL, gemmi.PolymerType.PeptideD)
FORCE_FIELD_NAMES = {  # Amber's and CHARMM's states of protonation
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"},
}
_PREDICTED = re.compile(r"(?mi)^(_ma_qa_metric|(TITLE|EXPDTA).*(ALPHAFOLD|ESMFOLD|PREDICTION FOR))")
_EXPERIMENT = re.compile("DIFFRACTION|NMR|MICROSCOPY|CRYSTALLOGRAPHY", re.IGNORECASE)


@dataclass(frozen=True)
class Labelling:
    """`predicted` is ``yes``, ``no`` or ``auto``: whether the B-factor column holds pLDDT."""

    whole_entry: bool = False
    min_plddt: float = 70.0
    predicted: str = "auto"
    disorder: bool = False


@dataclass(frozen=True)
class _Chain:
    name: str
    sequence: str
    is_complete: bool  # whether the file lists the unresolved residues too
    residues: dict[int, gemmi.Residue]  # by position from 0; only those that DSSP can use
    resolved: list[int]


def read_structure(path: Path, labelling: Labelling, on_skip: OnSkip) -> list[Protein]:
    """Each protein chain of the first model, as ``<file>_<chain>``. DSSP files are read as they stand."""
    lines = list(numbered_lines(path))
    if any(line.startswith("  #  RESIDUE") for _, line in lines[:100]):
        return _from_dssp(path, lines)
    text = "".join(f"{line}\n" for _, line in lines)
    structure = _parse(path, text)
    chains = list(_chains(path, structure, on_skip))
    is_predicted = (
        _is_predicted(text, structure, chains) if labelling.predicted == "auto" else labelling.predicted == "yes"
    )
    proteins = []
    for group in [chains] if labelling.whole_entry and chains else [[chain] for chain in chains]:
        try:
            found = zip(group, _dssp(path, group), strict=True)
        except InputError as error:
            on_skip(error)
            continue
        proteins += [_labelled(path, chain, states, labelling, is_predicted) for chain, states in found]
    return proteins


def _from_dssp(path: Path, lines: list[Line]) -> list[Protein]:
    chains = parse_dssp(path, lines)
    return [
        Protein(_chain_id(path, name.strip("_")), each.sequence, None, each.labels, each.breaks)
        for name, each in chains.items()
    ]


def _chain_id(path: Path, chain: str) -> str:
    return f"{file_id(path)}_{chain.strip() or 'A'}"


def _parse(path: Path, text: str) -> gemmi.Structure:
    try:
        if re.search(r"(?m)^\s*_atom_site\.", text):
            structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        else:
            # Old files have a serial number where the element now stands.
            is_old = bool(re.search(r"(?m)^ATOM  .{66}\w{4}[ \d]{3}\d$", text))
            is_unnamed = not re.search(r"(?m)^ATOM  .{15}\S", text)  # as simulation programs write them
            structure = gemmi.read_pdb_string(text, max_line_length=72 if is_old else 0, split_chain_on_ter=is_unnamed)
            for letter, chain in zip(
                CHAIN_LETTERS, structure[0] if is_unnamed and len(structure) else (), strict=False
            ):
                chain.name = letter
        if not len(structure) or not structure[0].count_atom_sites():
            raise InputError(path, "has no atoms. Give a PDB, mmCIF or DSSP file.")
        _tidy(path, structure[0])
        structure.remove_alternative_conformations()
        structure.remove_hydrogens()
        structure.setup_entities()
        structure.assign_label_seq_id()
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(
            path, f"damaged or truncated ({' '.join(str(error).split())[:200]}). Copy it again."
        ) from error
    return structure


def _tidy(path: Path, model: gemmi.Model) -> None:
    for chain in model:
        for residue in chain:
            residue.name = FORCE_FIELD_NAMES.get(residue.name, residue.name)
        # gemmi would drop the repeats as alternative conformations.
        numbers = Counter(
            str(residue.seqid)
            for residue in chain
            for atom in residue
            if (atom.name, atom.altloc) == ("CA", "\0") and atom.element.name != "Ca"
        )
        if numbers and (most := numbers.most_common(1)[0])[1] > 1:
            raise InputError(
                path, f"chain {chain.name} has two residues numbered {most[0]}. Give each chain its own id."
            )


def _letter(name: str) -> str:
    known = gemmi.find_tabulated_residue(gemmi.Entity.first_mon(name))
    return known.one_letter_code.upper() if known and known.is_amino_acid() and known.one_letter_code.isalpha() else "X"


def _chains(path: Path, structure: gemmi.Structure, on_skip: OnSkip) -> Iterator[_Chain]:
    polymers = [(chain.name, chain.get_polymer()) for chain in structure[0]]
    polymers = [
        (name, polymer) for name, polymer in polymers if len(polymer) and polymer.check_polymer_type() in PEPTIDES
    ]
    if not polymers:
        raise InputError(path, "has no protein chain.")
    for name, polymer in polymers:
        entity, numbers = structure.get_entity_of(polymer), [residue.label_seq or 0 for residue in polymer]
        listed = "".join(map(_letter, entity.full_sequence)) if entity else ""
        is_complete = min(np.diff([0, *numbers, len(listed) + 1])) > 0
        positions = [number - 1 for number in numbers] if is_complete else list(range(len(polymer)))
        letters = list(listed) if is_complete else [""] * len(polymer)
        for position, residue in zip(positions, polymer, strict=True):
            letters[position] = _letter(residue.name)
        usable = {
            at: residue
            for at, residue in zip(positions, polymer, strict=True)
            if all(residue.find_atom(atom, "*") for atom in BACKBONE)
        }
        if not usable:
            on_skip(
                InputError(path, f"chain {name} has no residue with a whole backbone. DSSP needs more than CA atoms.")
            )
        else:
            yield _Chain(name, "".join(letters), is_complete, usable, positions)


def _confidence(chain: _Chain) -> np.ndarray:
    return np.array([residue["CA"][0].b_iso for residue in chain.residues.values()])


def _is_predicted(text: str, structure: gemmi.Structure, chains: list[_Chain]) -> bool:
    """ColabFold and ESMFold write bare atoms, so the values themselves must show that they are pLDDT."""
    if structure.resolution or _EXPERIMENT.search(dict(structure.info).get("_exptl.method", "")):
        return False
    if _PREDICTED.search(text):
        return True
    if not chains or structure.cell.is_crystal():
        return False
    values = np.concatenate([_confidence(chain) for chain in chains])
    # Beside its CA, a residue's other atoms have higher B-factors, but the same or a lower pLDDT.
    excess = [
        atom.b_iso - residue["CA"][0].b_iso
        for chain in chains
        for residue in chain.residues.values()
        for atom in residue
    ]
    return bool(np.ptp(values) and values.min() > 0 and values.max() <= 100 and np.mean(excess) <= 0)


def _dssp(path: Path, chains: list[_Chain]) -> list[Protein]:
    """DSSP's rows for the usable residues, from a copy with one-letter chains, plain numbers and no ligands."""
    model, names = gemmi.Model(1), f"chain {', '.join(chain.name for chain in chains[:5])}"
    for letter, chain in zip(CHAIN_LETTERS, chains, strict=False):
        copy = model.add_chain(letter)
        for position, residue in chain.residues.items():
            added = copy.add_residue(residue)
            added.seqid, added.het_flag, added.segment = gemmi.SeqId(position + 1, " "), "A", ""
            if (
                len(added.name) > 3
                or not (known := gemmi.find_tabulated_residue(added.name))
                or not known.is_standard()
            ):
                added.name = gemmi.expand_one_letter(chain.sequence[position], gemmi.ResidueKind.AA) or "UNK"
    if (
        len(chains) > len(CHAIN_LETTERS)
        or model.count_atom_sites() > MOST_ATOMS
        or max(len(chain.sequence) for chain in chains) > MOST_RESIDUES
    ):
        limits = f"{len(CHAIN_LETTERS)} chains, {MOST_ATOMS:,} atoms and {MOST_RESIDUES:,} residues a chain"
        raise InputError(path, f"{names}: past the limits of {limits}. Split it, or leave out --whole-entry.")
    structure = gemmi.Structure()
    structure.add_model(model)
    atoms = [line for line in structure.make_pdb_string().splitlines(keepends=True) if line.startswith("ATOM")]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "copy.pdb").write_text(PREAMBLE + "".join(atoms), encoding="utf-8")
        try:
            output = run_program("mkdssp", "--output-format", "dssp", Path(scratch, "copy.pdb"))
        except CabinsError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                raise
            raise InputError(path, f"{names}: {error}") from error
    found = parse_dssp(path, enumerate(output.splitlines(), 1), numbered=True)
    if lost := [chain.name for letter, chain in zip(CHAIN_LETTERS, chains, strict=False) if letter not in found]:
        raise InputError(path, f"DSSP leaves out chain {lost[0]}, which has too few whole residues.")
    return [found[letter] for letter in CHAIN_LETTERS[: len(chains)]]


def _labelled(path: Path, chain: _Chain, found: Protein, labelling: Labelling, is_predicted: bool) -> Protein:
    positions, length = found.labels["number"] - 1, len(chain.sequence)
    labels = {"ss8": np.full(length, "", "U1"), "rsa": np.full(length, np.nan)}
    is_sure = np.ones(length, bool)
    if is_predicted:
        plddt = _confidence(chain)
        is_sure[list(chain.residues)] = plddt * (100 if plddt.max() <= 1 else 1) >= labelling.min_plddt
    for name, values in labels.items():
        values[positions[is_sure[positions]]] = found.labels[name][is_sure[positions]]
    if labelling.disorder and chain.is_complete and not is_predicted:
        labels["disorder"] = np.where(np.isin(np.arange(length), chain.resolved), ORDERED, DISORDERED)
    # Where the missing residues are in the sequence, the chain is whole and they only lack labels.
    breaks = [positions[at] for at in found.breaks if positions[at] == positions[at - 1] + 1]
    return Protein(
        _chain_id(path, chain.name),
        chain.sequence,
        labels=labels,
        breaks=tuple(map(int, breaks)),
        note="predicted" * is_predicted,
    )
