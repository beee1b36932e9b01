"""What these scripts share: Debian's data, psiblast and MMseqs2."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.download import fetch, files_under
from bioscripts.datasets.modern import TEST_SETS
from bioscripts.evaluate.scored import Table
from bioscripts.io.cache import cache_folder
from bioscripts.io.fasta import fasta_text, read_fasta
from bioscripts.io.programs import run_program
from bioscripts.io.psiblast import search_psiblast
from bioscripts.protein import Protein
from bioscripts.report.tables import as_markdown
from bioscripts.svm.resources import Resources

TEST_IDENTITY = 0.25
REPOSITORY = Path(__file__).resolve().parents[1]
SWISS_PROT = "usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta"


def debian_package(name: str) -> Path:
    """The package's files, unpacked into the cache. Nothing is installed."""
    folder = cache_folder() / "debian" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            run_program("env", "--chdir", scratch, "apt-get", "download", name)
            run_program("dpkg", "--extract", *Path(scratch).glob("*.deb"), Path(scratch, "files"))
            Path(scratch, "files").rename(folder)
    return folder


def search_swiss_prot(proteins: Sequence[Protein]) -> list[Path | None]:
    """Each protein's PSSM, or None if it has no hit. Results are cached, so a stopped run resumes."""
    database, cache = debian_package("metastudent-data") / SWISS_PROT, cache_folder() / "psiblast" / "swiss-prot-2014"
    with ThreadPoolExecutor(Resources().thread_count()) as pool:
        found = pool.map(lambda protein: search_psiblast(protein.sequence, database, cache), proteins)
        return list(tqdm(found, "psiblast", len(proteins), disable=None))


def related_pairs(
    queries: Sequence[Protein], targets: Sequence[Protein], identity: float, coverage: float = 0
) -> set[tuple[str, str]]:
    """The ids of each query and target that MMseqs2 aligns with at least this identity, over this share of both."""
    with tempfile.TemporaryDirectory() as scratch:
        query, target, hits = (Path(scratch, name) for name in ("query.fasta", "target.fasta", "hits.tsv"))
        query.write_text(fasta_text(queries))
        target.write_text(fasta_text(targets))
        options: tuple[str, ...] = (
            "-s",
            "7.5",
            "-e",
            "1e-3",
            "--max-seqs",
            "5000",
            "--format-output",
            "query,target,fident",
        )
        options += ("-c", str(coverage))
        run_program("mmseqs", "easy-search", query, target, hits, Path(scratch, "work"), *options)
        rows = [line.split("\t") for line in hits.read_text().splitlines()]
    return {(first, second) for first, second, found in rows if float(found) >= identity}


def related_to_tests(proteins: Sequence[Protein]) -> set[str]:
    """The ids of those that a shipped per-residue model must not learn from."""
    sequences = {protein.sequence for name in TEST_SETS for protein in load_dataset(name).proteins}
    for path in fetch(files_under("blind/blind_fasta_chains")).values():  # also those without a PSSM
        sequences |= {record.sequence for record in read_fasta(path)}
    tests = [Protein(f"test{index}", sequence) for index, sequence in enumerate(sorted(sequences))]
    return {name for name, _ in related_pairs(proteins, tests, TEST_IDENTITY)}


def show(title: str, rows: list[dict]) -> None:
    print(f"## {title}\n\n{as_markdown(Table('', title, rows))}", flush=True)
