"""Readers of the sets that label whole proteins: folds, and subcellular location."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ..protein import SHUFFLED, UNKNOWN_FOLD, Protein
from .dataset import Dataset
from .download import fetch

__all__ = ["deeploc", "ding_dubchak", "edd", "scop40", "scop40_open", "tape"]

# SCOP's ids for Ding and Dubchak's 27 folds, in their order.
DD_FOLDS = (
    *("a.1", "a.3", "a.4", "a.24", "a.26", "a.39", "b.1", "b.6", "b.121", "b.29", "b.34", "b.40", "b.42", "b.47"),
    *("b.60", "c.1", "c.3", "c.23", "c.2", "c.37", "c.47", "c.55", "c.69", "c.93", "d.15", "d.58", "g.3"),
)
NOT_IN_TRAINING = "sequences that are not in dd-train"
DEEPLOC_FILES = {"train": "deeploc_our_val_set", "test": "deeploc_test_set", "hard": "setHARD"}
MEMBRANE = {"M": "membrane", "S": "soluble"}
TWO_LOCATIONS = "Cytoplasm-Nucleus"
HEAD, TAIL = 500, 200
FEWEST_MEMBERS, DECOY_STEP = 5, 8


def _text(name: str) -> str:
    return fetch([name])[name].read_text(encoding="utf-8")


def _records(text: str) -> Iterable[tuple[str, str]]:
    lines = text[text.index(">") :].splitlines()
    return ((title, re.sub("[^A-Z]", "", letters.upper())) for title, letters in SimpleFastaParser(iter(lines)))


def _sections(text: str) -> Iterable[tuple[str, str]]:
    """What stands under each line that opens a fold: the rest of that line, and the records."""
    parts = re.split(r"(?m)^FOLD\s*\(\d+\)(.*)$", text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _numbered(proteins: Iterable[Protein]) -> list[Protein]:
    """The same proteins, with a number after each id that has occurred before."""
    seen: dict[str, int] = {}
    renamed = []
    for protein in proteins:
        seen[protein.id] = count = seen.get(protein.id, 0) + 1
        renamed.append(protein if count == 1 else replace(protein, id=f"{protein.id}#{count}"))
    return renamed


def ding_dubchak(part: str) -> Dataset:
    text = re.split("-{20,}", _text(f"dd/{'training' if part == 'train' else part}-sequences.txt"))[2]
    proteins = _numbered(
        Protein(title.split()[0], sequence, traits={"fold": fold})
        for fold, (_, records) in zip(DD_FOLDS, _sections(text), strict=True)
        for title, sequence in _records(records)
    )
    if part == "train":
        return Dataset("dd-train", proteins, folds={"fold": 10})
    trained = {protein.sequence for protein in ding_dubchak("train").proteins}
    new = [protein.id for protein in proteins if protein.sequence not in trained]
    note = f"{len(proteins) - len(new)} of these sequences are also in dd-train, as published."
    return Dataset("dd-test", proteins, notes={"fold": note}, subsets={"fold": {NOT_IN_TRAINING: new}}, test_only=True)


def edd() -> Dataset:
    proteins = _numbered(
        Protein(title.split()[0], sequence, traits={"fold": heading.split()[0]})
        for heading, records in _sections(_text("edd/EDD.fasta"))
        for title, sequence in _records(records)
    )
    note = "Domains share under 40% identity, and members of one family fall in different folds, as published."
    return Dataset("edd", proteins, folds={"fold": 10}, notes={"fold": note})


def scop40() -> Dataset:
    proteins = []
    for title, sequence in _records(_text("scop40/scop40_scopid.fa")):
        name, family = title.split("/")
        superfamily = family.rpartition(".")[0]
        traits = {"fold": superfamily.rpartition(".")[0], "superfamily": superfamily, "family": family}
        proteins.append(Protein(name, sequence, traits=traits))
    return Dataset("scop40", proteins, split="family")


def scop40_open() -> Dataset:
    """Folds with few members are ``unknown``, and shuffled domains are added: a model learns when not to answer."""
    domains = scop40().proteins
    members, random = Counter(domain.traits["fold"] for domain in domains), np.random.default_rng(0)

    def unknown(domain: Protein, label: str = UNKNOWN_FOLD) -> Protein:
        return replace(domain, traits={**domain.traits, "fold": label})

    proteins = [domain if members[domain.traits["fold"]] >= FEWEST_MEMBERS else unknown(domain) for domain in domains]
    for domain in domains[::DECOY_STEP]:
        shuffled = "".join(random.permutation(list(domain.sequence)))
        proteins.append(unknown(replace(domain, id=f"shuffled_{domain.id}", sequence=shuffled), SHUFFLED))
    decoys = {
        "shuffled": [protein.id for protein in proteins[len(domains) :]],
        "real": [domain.id for domain in domains],
    }
    note = f"Shuffled domains, and folds with fewer than {FEWEST_MEMBERS} members, count as unknown."
    return Dataset("scop40-open", proteins, notes={"fold": note}, subsets={"fold": decoys}, split="family")


def tape(part: str) -> Dataset:
    rows = csv.DictReader(_text(f"tape/remote_homology.{part}.csv").splitlines())
    proteins = [Protein(f"{part}_{at}", row["seq"], traits={"fold": row["label"]}) for at, row in enumerate(rows, 1)]
    note = "Folds have TAPE's numbers. Whole superfamilies are held out of tape-train."
    if part == "train":
        return Dataset("tape-train", proteins, unrelated_to=("tape-test",))
    return Dataset("tape-test", proteins, notes={"fold": note}, test_only=True)


def deeploc(part: str) -> Dataset:
    proteins = []
    for title, sequence in _records(_text(f"deeploc/{DEEPLOC_FILES[part]}.fasta")):
        name, label = title.split()[:2]
        location, _, membrane = label.rpartition("-")
        if location == TWO_LOCATIONS:
            continue
        # Sorting signals lie at the ends, and the middle of long chains would be a third of the embedding time.
        kept = sequence[:HEAD] + sequence[HEAD:][-TAIL:] if part == "train" else sequence
        traits = {"location": location.replace(".", " "), "membrane": MEMBRANE.get(membrane, "")}
        proteins.append(Protein(name, kept, traits=traits))
    note = "DeepLoc's own training set is not available: published methods learned from six times the proteins."
    dataset = Dataset(f"deeploc-{part}", proteins, notes={"location": note}, test_only=part != "train")
    return (
        replace(dataset, split="related", unrelated_to=("deeploc-test", "deeploc-hard")) if part == "train" else dataset
    )
