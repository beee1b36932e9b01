"""Profiles from PSI-BLAST searches: one query a call, each cached."""

import glob
import logging
import os
from dataclasses import replace
from pathlib import Path

from ..errors import CabinsError
from ..protein import Protein
from .cache import cache_folder, digest
from .files import atomic_path
from .programs import run_program
from .pssm import read_pssm

__all__ = ["NO_HITS", "Database", "index_files", "search_psiblast"]

log = logging.getLogger(__name__)

OPTIONS = ("-num_iterations", "3", "-evalue", "0.01", "-save_pssm_after_last_round")
NO_HITS = "no hits in the database: predicted from the sequence alone"


def search_psiblast(sequence: str, database: Path, cache: Path) -> Path | None:
    """The ASCII PSSM of one sequence, or None if it has no hit. `cache` belongs to this database alone."""
    path = cache / f"{digest(sequence)}.pssm"
    if not path.exists():
        with atomic_path(path) as temporary:
            temporary.write_text("")  # with no hit, psiblast succeeds and writes nothing
            # BLAST splits an unquoted name at its spaces.
            files = ("-db", f'"{database}"', "-out_ascii_pssm", temporary, "-outfmt", "6", "-out", os.devnull)
            try:
                run_program("psiblast", *OPTIONS, *files, stdin=f">query\n{sequence}\n")
            except CabinsError as error:
                if "Karlin-Altschul" not in str(error):  # a query such as XXXXX cannot be scored, and so has no hit
                    raise
            if temporary.stat().st_size:
                read_pssm(temporary)  # a full disk does not make psiblast fail
    return path if path.stat().st_size else None


def index_files(name: str) -> tuple[Path, list[Path]]:
    """Where BLAST would find this protein database, and the files that list its volumes."""
    for folder in ("", *os.environ.get("BLASTDB", "").split(os.pathsep)):
        place = Path(folder, name).expanduser().absolute()
        for pattern in (".pin", ".pal"):
            if found := list(place.parent.glob(glob.escape(place.name) + pattern)):
                return place, [*found, *sorted(place.parent.glob(glob.escape(place.name) + ".[0-9]*.pin"))]
    raise CabinsError(
        f"{name} is not a BLAST protein database: there is no {name}.pin or .pal. "
        "Make one with 'makeblastdb -dbtype prot -in FASTA', and give its name without an ending."
    )


class Database:
    """A BLAST protein database. Results are kept until it is rebuilt or psiblast is upgraded."""

    def __init__(self, name: str) -> None:
        self._place, files = index_files(name)
        stamps = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        self.key = digest(f"{stamps} {OPTIONS} {run_program('psiblast', '-version')}")[:16]

    def searched(self, protein: Protein) -> Protein:
        """The protein with a profile, unless it has no hit."""
        if protein.profile:
            return protein
        try:
            path = search_psiblast(protein.sequence, self._place, cache_folder() / "psiblast" / self.key)
        except CabinsError as error:
            raise CabinsError(f"The search for {protein.id}: {error}") from error
        if path is None:
            log.warning("%s has no hits in the database, so its sequence is used alone.", protein.id)
            return replace(protein, note=NO_HITS)
        return replace(protein, profile=read_pssm(path).profile)
