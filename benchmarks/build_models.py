"""Rebuild the shipped ``profile`` and ``sequence`` models.

They learn from 25PDB, whose profiles are deep, and from ``dssp-chains`` searched against Swiss-Prot, whose
profiles are shallow. Needs apt-get, psiblast and mmseqs. On two cores the search takes an hour and the
training a quarter of one; both are cached, so a stopped run resumes.
"""

import hashlib
from dataclasses import replace

from tools import related_to_tests, search_swiss_prot

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.classic import ONE_CHAIN
from bioscripts.datasets.dataset import Dataset
from bioscripts.datasets.modern import TEST_SETS
from bioscripts.evaluate.experiment import encode
from bioscripts.evaluate.setup import labelled_part
from bioscripts.io.cache import cache_folder
from bioscripts.io.fasta import fasta_text
from bioscripts.io.pssm import read_pssm
from bioscripts.models.model import Model, load_model, save_model
from bioscripts.models.names import SHIPPED_FOLDER
from bioscripts.models.storage import AnyPredictor
from bioscripts.svm.resources import Resources
from bioscripts.tasks.settings import Settings, preset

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


def training_set() -> Dataset:
    """Chains with no relative in any test set. Accessibility is kept only where no interface can bury a residue."""
    deep, shallow = load_dataset("25pdb"), load_dataset("dssp-chains")
    related = related_to_tests(deep.proteins + shallow.proteins)
    to_search = [protein for protein in shallow.proteins if protein.id not in related]
    proteins = [protein for protein in deep.proteins if protein.id not in related]
    for protein, path in zip(to_search, search_swiss_prot(to_search), strict=True):
        proteins.append(replace(protein, profile=read_pssm(path).profile if path else None))
    alone = {*deep.subsets["asa"][ONE_CHAIN], *shallow.subsets["asa"][ONE_CHAIN]}
    for protein in proteins:
        if protein.id not in alone:
            protein.labels.pop("rsa", None)
    return Dataset("25pdb and dssp-chains", proteins, unrelated_to=TEST_SETS)


def train(dataset: Dataset, settings: Settings) -> AnyPredictor:
    usable = [protein for protein in dataset.proteins if not settings.encoding.objection(protein)]
    part = labelled_part(replace(dataset, proteins=usable), settings.task)
    key = hashlib.sha256(f"{settings}{fasta_text(part.proteins)}".encode()).hexdigest()
    cached = cache_folder() / "training" / f"{key}.npz"
    if not cached.exists():
        save_model(Model(key, encode(part, settings, Resources()).train(Resources())), cached)
    return load_model(cached).predictor(settings.task)


def main() -> None:
    dataset = training_set()
    for name, recipe in RECIPES.items():
        predictors = {settings.task: train(dataset, settings) for settings in recipe}
        save_model(Model(name, predictors), SHIPPED_FOLDER / f"{name}.npz")


if __name__ == "__main__":
    main()
