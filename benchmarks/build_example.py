"""Rebuild workflow/example from the PDB entries in Debian's packages.

Needs apt-get, mkdssp, psiblast and mmseqs, and takes about ten minutes on two cores.
"""

import gzip
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tools import REPOSITORY, debian_package, related_pairs, search_swiss_prot
from xopen import xopen

from bioscripts.datasets.dataset import Dataset
from bioscripts.datasets.folder import write_folder
from bioscripts.errors import CabinsError
from bioscripts.io.fasta import fasta_text
from bioscripts.io.files import plain_name
from bioscripts.io.structures import Labelling, read_structure
from bioscripts.protein import Protein

PACKAGES = (
    *("t-coffee-examples", "python-biopython-doc", "python3-prody-tests", "pymol-data"),
    *("mustang-testdata", "emboss-test", "theseus-examples"),
)
SHORTEST, LONGEST, MOST_BREAKS, IDENTITY = 40, 600, 4, 0.3
TO_PREDICT = 2  # chains kept out of the dataset, for the workflow to predict


@dataclass(frozen=True)
class Candidate:
    protein: Protein
    package: str
    resolution: float


def candidates(package: str, seen: set[str]) -> Iterator[Candidate]:
    """Chains of experimental entries whose PDB code is known, so that they can be credited."""
    for path in sorted(debian_package(package).rglob("*")):
        name = plain_name(path)
        if name.suffix.lower() not in (".pdb", ".ent", ".cif") or not path.is_file():
            continue
        with xopen(path, errors="replace", threads=0) as stream:
            text = stream.read()
        code = re.fullmatch(r"(?:pdb|mmcif_|d)?([1-9][a-z0-9]{3})(?:_?[a-z0-9]?_?|_dssp|-opm|_min)", name.stem.lower())
        if not code or "THEORETICAL MODEL" in text:
            continue
        try:
            chains = read_structure(path, Labelling(predicted="no"), print)
        except CabinsError as error:  # test suites hold broken files on purpose
            print(f"left out {path.name}: {str(error)[:100]}")
            continue
        resolution = re.search(r"(?:REMARK   2 RESOLUTION\.|_refine\.ls_d_res_high) +(\d+\.\d+)", text)
        for chain in (chain.without(chain.labels["ss8"] == "") for chain in chains):
            is_usable = (
                SHORTEST <= len(chain) <= LONGEST and len(chain.breaks) <= MOST_BREAKS and "X" not in chain.sequence
            )
            if is_usable and chain.sequence not in seen:
                seen.add(chain.sequence)
                named = replace(chain, id=f"{code[1]}_{chain.id.rpartition('_')[2]}")
                yield Candidate(named, package, float(resolution[1]) if resolution else 9.9)


def unrelated(found: list[Candidate]) -> list[Candidate]:
    """Keep the best-resolved chain of each family."""
    ranked = sorted(found, key=lambda each: (each.resolution, each.protein.id))
    by_id = {each.protein.id: each for each in reversed(ranked)}
    proteins = [each.protein for each in by_id.values()]
    related = related_pairs(proteins, proteins, IDENTITY)
    kept: list[str] = []
    for name in dict.fromkeys(each.protein.id for each in ranked):
        if not any((name, other) in related or (other, name) in related for other in kept):
            kept.append(name)
    return [by_id[name] for name in sorted(kept)]


def main() -> None:
    seen: set[str] = set()
    chosen = unrelated([each for package in PACKAGES for each in candidates(package, seen)])
    profiles = search_swiss_prot([each.protein for each in chosen])
    searched = [(each, profile) for each, profile in zip(chosen, profiles, strict=True) if profile]
    proteins = [each.protein for each, _ in searched]
    queries = [protein for protein in proteins if not protein.breaks and 70 <= len(protein) <= 130][:TO_PREDICT]
    folder = REPOSITORY / "workflow" / "example"
    for name in ("profiles", "queries"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    for each, profile in searched:
        if each.protein in queries:
            shutil.copyfile(profile, folder / "queries" / f"{each.protein.id}.pssm")
        else:
            packed = gzip.compress(profile.read_bytes(), mtime=0)
            (folder / "profiles" / f"{each.protein.id}.pssm.gz").write_bytes(packed)
    (folder / "queries" / "queries.fasta").write_text(fasta_text(queries))
    labelled = Dataset("example", [protein for protein in proteins if protein not in queries]).with_rule("modern")
    write_folder(folder, labelled.proteins)
    credits = (
        f"{each.protein.id}\thttps://doi.org/10.2210/pdb{each.protein.id[:4]}/pdb\t{each.package}\n"
        for each, _ in searched
    )
    (folder / "entries.tsv").write_text("id\tentry\tdebian_package\n" + "".join(credits))
    print(f"{len(labelled.proteins)} chains, {sum(map(len, labelled.proteins))} residues")


if __name__ == "__main__":
    main()
