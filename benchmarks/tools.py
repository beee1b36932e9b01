"""What the scripts that rebuild the example and the shipped models share: Debian's data, psiblast and MMseqs2."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from bioscripts.datasets.download import cache_folder
from bioscripts.io.fasta import fasta_text
from bioscripts.io.programs import run_program, search_psiblast
from bioscripts.protein import Protein
from bioscripts.svm.resources import Resources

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


def related_pairs(queries: Sequence[Protein], targets: Sequence[Protein], identity: float) -> set[tuple[str, str]]:
    """The ids of each query and target that MMseqs2 aligns with at least this identity."""
    with tempfile.TemporaryDirectory() as scratch:
        query, target, hits = (Path(scratch, name) for name in ("query.fasta", "target.fasta", "hits.tsv"))
        query.write_text(fasta_text(queries))
        target.write_text(fasta_text(targets))
        options = ("-s", "7.5", "-e", "1e-3", "--max-seqs", "5000", "--format-output", "query,target,fident")
        run_program("mmseqs", "easy-search", query, target, hits, Path(scratch, "work"), *options)
        rows = [line.split("\t") for line in hits.read_text().splitlines()]
    return {(first, second) for first, second, found in rows if float(found) >= identity}
