"""Outside programs."""

import hashlib
import os
import subprocess
from pathlib import Path

from ..errors import CabinsError
from .files import atomic_path

__all__ = ["run_program", "search_psiblast"]

PSIBLAST_OPTIONS = ("-num_iterations", "3", "-evalue", "0.01", "-save_pssm_after_last_round")


def run_program(*command: str | Path, stdin: str = "") -> str:
    """Its standard output. A failure gives the program's name, exit code and last words."""
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)
    except FileNotFoundError as error:
        raise CabinsError(f"{command[0]} is not installed, or not on PATH.") from error
    if done.returncode:
        raise CabinsError(
            f"{command[0]} failed with exit code {done.returncode}: {' '.join(done.stderr.split())[-400:]}"
        )
    return done.stdout


def search_psiblast(sequence: str, database: Path, cache: Path) -> Path | None:
    """The ASCII PSSM of one sequence, or None if it has no hit. `cache` belongs to this database alone."""
    path = cache / f"{hashlib.sha256(sequence.encode()).hexdigest()}.pssm"
    if not path.exists():
        with atomic_path(path) as temporary:
            temporary.write_text("")  # with no hit, psiblast succeeds and writes nothing
            options = ("-db", database, "-out_ascii_pssm", temporary, "-outfmt", "6", "-out", os.devnull)
            run_program("psiblast", *PSIBLAST_OPTIONS, *options, stdin=f">query\n{sequence}\n")
    return path if path.stat().st_size else None
