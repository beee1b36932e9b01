"""Rebuild workflow/example from the PDB entries in Debian's packages.

Needs apt-get, mkdssp, psiblast and mmseqs, and takes about ten minutes on two cores.
"""

import gzip
import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from Bio.PDB import PDBIO, MMCIFParser, PDBParser, is_aa
from Bio.PDB.Chain import Chain
from tools import REPOSITORY, debian_package, related_pairs, search_swiss_prot
from xopen import xopen

from bioscripts.datasets.dataset import Dataset
from bioscripts.datasets.folder import write_folder
from bioscripts.errors import CabinsError
from bioscripts.io.dssp import parse_dssp
from bioscripts.io.fasta import fasta_text
from bioscripts.io.files import plain_name
from bioscripts.io.programs import run_program
from bioscripts.protein import Protein

PACKAGES = (
    *("t-coffee-examples", "python-biopython-doc", "python3-prody-tests", "pymol-data"),
    *("mustang-testdata", "emboss-test", "theseus-examples"),
)
SHORTEST, LONGEST, MOST_BREAKS, IDENTITY = 40, 600, 4, 0.3
TO_PREDICT = 2  # chains kept out of the dataset, for the workflow to predict
# mkdssp 4 insists on both lines.
PREAMBLE = f"{'HEADER    PROTEIN':<50}01-JAN-00   XXXX\nCRYST1{'    1.000' * 3}{'  90.00' * 3} P 1           1\n"


@dataclass(frozen=True)
class Candidate:
    protein: Protein
    package: str
    resolution: float


def chain_alone(chain: Chain) -> Protein | None:
    """DSSP's labels for a chain without its neighbours, ligands and water."""
    alone = Chain("A")
    for residue in chain:
        if is_aa(residue) and residue.id[0] in (" ", "H_MSE"):
            alone.add(residue.copy())
    if not SHORTEST <= len(alone) <= LONGEST:
        return None
    writer, atoms = PDBIO(), io.StringIO()
    writer.set_structure(alone)
    writer.save(atoms)
    with tempfile.NamedTemporaryFile("w", suffix=".pdb") as copy:
        copy.write(PREAMBLE + atoms.getvalue())
        copy.flush()
        output = run_program("mkdssp", "--output-format", "dssp", copy.name)
    protein = parse_dssp(Path(copy.name), enumerate(output.splitlines(), 1))["A"]
    is_usable = len(protein) >= SHORTEST and len(protein.breaks) <= MOST_BREAKS and "X" not in protein.sequence
    return protein if is_usable else None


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
            parser = MMCIFParser(QUIET=True) if name.suffix.lower() == ".cif" else PDBParser(QUIET=True)
            structure = parser.get_structure(code[1], io.StringIO(text))
            for chain in next(iter(structure), []):
                if (composition := "".join(residue.resname for residue in chain if is_aa(residue))) in seen:
                    continue
                seen.add(composition)
                if protein := chain_alone(chain):
                    protein = replace(protein, id=f"{code[1]}_{chain.id.strip() or 'A'}")
                    yield Candidate(protein, package, structure.header.get("resolution") or 9.9)
        except (CabinsError, ValueError, KeyError) as error:  # test suites hold broken files on purpose
            print(f"left out {path.name}: {str(error)[:100]}")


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
