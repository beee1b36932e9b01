"""Rebuild the shipped ``profile`` and ``sequence`` models.

They learn from 25PDB, whose profiles are deep, and from ``dssp-chains`` searched against Swiss-Prot, whose
profiles are shallow. Needs apt-get, psiblast and mmseqs. On two cores the search takes an hour and the
training a quarter of one; both are cached, so a stopped run resumes.
"""

import csv
import hashlib
import io
import zipfile
from dataclasses import replace

from Bio.SeqIO.FastaIO import SimpleFastaParser
from tools import related_pairs, search_swiss_prot

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.classic import ONE_CHAIN
from bioscripts.datasets.dataset import Dataset
from bioscripts.datasets.download import cache_folder, fetch, fetch_one, files_under
from bioscripts.evaluate.experiment import encode_dataset
from bioscripts.evaluate.held_out import labelled_part
from bioscripts.io.fasta import fasta_text, read_fasta
from bioscripts.io.pssm import read_pssm
from bioscripts.models.model import SHIPPED_FOLDER, Model, load_model, save_model
from bioscripts.protein import Protein
from bioscripts.svm.resources import Resources
from bioscripts.tasks.predictor import Predictor
from bioscripts.tasks.settings import Settings, preset

IDENTITY = 0.25
NAMED_TEST_SETS = ("cb513", "rs126", "rs126-psiblast", "example", "blind")
OTHER_TEST_SETS = ("cb513-modern", "ts115", "casp12", "new364")
# Chosen on an eighth of the training chains, with their relatives left out of the rest.
RECIPES = {
    "profile": [
        preset("ss", source="scores", window=19, centres=1024),
        preset("asa", source="scores", window=19, centres=512),
    ],
    "sequence": [
        preset("ss", source="sequence", window=19, centres=512),
        preset("asa", source="sequence", window=19, centres=256),
    ],
}


def test_proteins() -> list[Protein]:
    sequences = [protein.sequence for name in NAMED_TEST_SETS for protein in load_dataset(name).proteins]
    for path in fetch(files_under("blind/blind_fasta_chains")).values():  # also those without a PSSM
        sequences += [record.sequence for record in read_fasta(path)]
    for path in fetch(name for source in ("cb513-modern", "ts115", "casp12") for name in files_under(source)).values():
        sequences += [row["input"].replace(" ", "") for row in csv.DictReader(path.read_text().splitlines())]
    with zipfile.ZipFile(fetch_one("netsurfp")) as archive:
        labels, chains = (io.TextIOWrapper(archive.open(f"splits/{name}.fasta")) for name in ("sampled", "sequences"))
        new364 = {title.split()[0] for title, _ in SimpleFastaParser(labels) if "SET=test" in title}
        sequences += [sequence for title, sequence in SimpleFastaParser(chains) if title.split()[0] in new364]
    return [Protein(f"test{index}", sequence) for index, sequence in enumerate(sorted(set(sequences)))]


def training_set() -> Dataset:
    """Chains with no relative in any test set. Accessibility is kept only where no interface can bury a residue."""
    deep, shallow = load_dataset("25pdb"), load_dataset("dssp-chains")
    related = {name for name, _ in related_pairs(deep.proteins + shallow.proteins, test_proteins(), IDENTITY)}
    to_search = [protein for protein in shallow.proteins if protein.id not in related]
    proteins = [protein for protein in deep.proteins if protein.id not in related]
    for protein, path in zip(to_search, search_swiss_prot(to_search), strict=True):
        proteins.append(replace(protein, profile=read_pssm(path).profile if path else None))
    alone = {*deep.subsets["asa"][ONE_CHAIN], *shallow.subsets["asa"][ONE_CHAIN]}
    for protein in proteins:
        if protein.id not in alone:
            protein.labels.pop("rsa", None)
    return Dataset("25pdb and dssp-chains", proteins)


def train(dataset: Dataset, settings: Settings) -> Predictor:
    usable = [protein for protein in dataset.proteins if not settings.encoding.objection(protein)]
    part = labelled_part(replace(dataset, proteins=usable), settings.task)
    key = hashlib.sha256(f"{settings}{fasta_text(part.proteins)}".encode()).hexdigest()
    cached = cache_folder() / "training" / f"{key}.npz"
    if not cached.exists():
        predictor = encode_dataset(part, settings, settings.encoding.source).train(Resources())
        predictor.trained_on["unrelated_to"] = [*NAMED_TEST_SETS, *OTHER_TEST_SETS]
        save_model(Model(key, {settings.task: predictor}), cached)
    return load_model(cached).predictor(settings.task)


def main() -> None:
    dataset = training_set()
    for name, recipe in RECIPES.items():
        predictors = {settings.task: train(dataset, settings) for settings in recipe}
        save_model(Model(name, predictors), SHIPPED_FOLDER / f"{name}.npz")


if __name__ == "__main__":
    main()
