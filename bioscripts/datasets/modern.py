"""Readers of the per-residue sets that have sequences alone. Unresolved residues are labelled as disordered."""

import csv
import io
import zipfile
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ..protein import DISORDERED, ORDERED, Protein, reduce_states
from .classic import dssp_chains, pdb25
from .dataset import Dataset
from .download import fetch_one, read_list

__all__ = ["TEST_SETS", "casp12", "cb513_modern", "cb6133", "esm_training", "netsurfp", "new364", "ts115"]

RESOLVED_ONLY = "Only resolved residues are scored."
UNRESOLVED = "A residue counts as disordered if the structure does not resolve it."
SEED_LENGTH = 12
TEST_SETS = ("cb513", "rs126", "rs126-psiblast", "example", "blind", "cb513-modern", "ts115", "casp12", "new364")


def _letters(text: Iterable[str]) -> np.ndarray:
    return np.array(list(text), "U1")


def _labels(states: dict[str, str], is_resolved: np.ndarray, is_scored: np.ndarray | bool) -> dict[str, np.ndarray]:
    labels = {name: np.where(is_resolved & is_scored, _letters(text), "") for name, text in states.items()}
    return {**labels, "disorder": np.where(is_scored, np.where(is_resolved, ORDERED, DISORDERED), "")}


def _test_set(name: str, note: str = "") -> Dataset:
    proteins = []
    lines = fetch_one(name).read_text(encoding="utf-8").splitlines()
    for number, row in enumerate(csv.DictReader(lines, skipinitialspace=True), 1):
        is_resolved, is_scored = (np.array(row[key].split(), float) == 1 for key in ("disorder", "cb513_mask"))
        labels = _labels({"ss8": row["dssp8"].replace(" ", "")}, is_resolved, is_scored)
        proteins.append(Protein(f"{name}_{number}", row["input"].replace(" ", ""), labels=labels))
    notes = {"ss": f"{RESOLVED_ONLY} {note}".strip(), "disorder": f"{UNRESOLVED} {note}".strip()}
    return Dataset(name, proteins, notes=notes, test_only=True).with_rule("modern")


def cb513_modern() -> Dataset:
    return _test_set("cb513-modern", "Whole chains are read, and the domains of CB513 in them are scored.")


def ts115() -> Dataset:
    return _test_set("ts115")


def casp12() -> Dataset:
    return _test_set("casp12", "This copy has 20 chains; the papers score 21.")


def _netsurfp_part(part: str) -> list[Protein]:
    with zipfile.ZipFile(fetch_one("netsurfp")) as archive:
        files = (io.TextIOWrapper(archive.open(f"splits/{name}.fasta")) for name in ("sampled", "sequences", "mask"))
        sampled, sequences, masks = (dict(SimpleFastaParser(file)) for file in files)
    chosen = {title.split()[0]: states for title, states in sampled.items() if f"SET={part}" in title}
    return [
        Protein(name, sequences[name], labels=_labels({"ss3": states}, _letters(masks[name]) == "1", True))
        for name, states in chosen.items()
    ]


def new364() -> Dataset:
    return Dataset(
        "new364", _netsurfp_part("test"), notes={"ss": RESOLVED_ONLY, "disorder": UNRESOLVED}, test_only=True
    )


def cb6133() -> Dataset:
    rows = csv.DictReader(fetch_one("cb6133").read_text(encoding="utf-8").splitlines())
    proteins = [
        Protein(f"cb6133_{row['id']}", row["input"], labels={"ss8": _letters(row["expected"].replace("L", "C"))})
        for row in rows
    ]
    return Dataset("cb6133", proteins).with_rule("modern")


def netsurfp() -> Dataset:
    """It has three states. A chain of CB6133 that lies within one of its own lends it eight, where they agree."""
    # CB6133 writes selenomethionine as X.
    lenders = {each.sequence.replace("X", "M"): each.labels["ss8"] for each in cb6133().proteins}
    by_seed: dict[str, list[str]] = {}
    for sequence in lenders:
        by_seed.setdefault(sequence[:SEED_LENGTH], []).append(sequence)

    def with_eight_states(protein: Protein) -> Protein:
        for start in range(len(protein)):
            for sequence in by_seed.get(protein.sequence[start : start + SEED_LENGTH], ()):
                if protein.sequence.startswith(sequence, start):
                    ss8 = np.full(len(protein), "", "U1")
                    ss8[start : start + len(sequence)] = lenders[sequence]
                    ss8[reduce_states(ss8, "modern") != protein.labels["ss3"]] = ""
                    return replace(protein, labels={**protein.labels, "ss8": ss8})
        return protein

    proteins = list(map(with_eight_states, _netsurfp_part("train")))
    return Dataset("netsurfp", proteins, notes={"ss": RESOLVED_ONLY, "disorder": UNRESOLVED})


def esm_training() -> Dataset:
    """The chains that ``benchmarks/list_training.py`` chose."""
    sets = {
        each.name: {protein.id: protein for protein in each.proteins} for each in (netsurfp(), dssp_chains(), pdb25())
    }
    proteins = [sets[row["set"]][row["id"]] for row in read_list("esm-training.tsv")]
    return Dataset("esm-training", proteins, split="related", unrelated_to=TEST_SETS)
