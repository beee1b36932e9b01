"""Rewrite the list of chains in ``esm-training``. Needs mmseqs.

Embedding with the 650M model is the cost, so it takes the million residues that have most kinds of label.
"""

from collections.abc import Sequence

from tools import related_to_tests

from bioscripts.datasets.classic import ONE_CHAIN, dssp_chains, pdb25
from bioscripts.datasets.download import LISTS
from bioscripts.datasets.modern import netsurfp
from bioscripts.io.cache import digest
from bioscripts.protein import DISORDERED, Protein

FLOPPY = 0.15


def disorder(proteins: Sequence[Protein]) -> float:
    return sum((protein.labels["disorder"] == DISORDERED).sum() for protein in proteins) / sum(map(len, proteins))


def main() -> None:
    structures, whole = [dssp_chains(), pdb25()], netsurfp().proteins
    related = related_to_tests([*whole, *(protein for dataset in structures for protein in dataset.proteins)])
    unrelated = [protein for protein in whole if protein.id not in related]
    chosen = [protein for protein in unrelated if "ss8" in protein.labels]
    # The chains that have eight states are better ordered than the rest, so floppy ones restore the set's share.
    floppy = [protein for protein in unrelated if "ss8" not in protein.labels and disorder([protein]) >= FLOPPY]
    floppy.sort(key=lambda protein: digest(protein.sequence), reverse=True)
    share = disorder(unrelated)
    while disorder(chosen) < share:
        chosen.append(floppy.pop())
    lines = ["set\tid", *(f"netsurfp\t{protein.id}" for protein in chosen)]
    for dataset in structures:
        usable = set(dataset.subsets["asa"][ONE_CHAIN]) - related
        lines += [f"{dataset.name}\t{protein.id}" for protein in dataset.proteins if protein.id in usable]
    (LISTS / "esm-training.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
