"""Outside programs."""

import subprocess
from pathlib import Path

from ..errors import CabinsError

__all__ = ["run_program"]

PACKAGES = {"psiblast": "ncbi-blast+ (Debian) or blast (bioconda)", "mkdssp": "dssp (Debian or conda-forge)"}


def run_program(*command: str | Path, stdin: str = "") -> str:
    """Its standard output. A failure gives the program's name, exit code and last words."""
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)
    except FileNotFoundError as error:
        package = PACKAGES.get(str(command[0]), "it")
        raise CabinsError(f"{command[0]} is not installed, or not on PATH. Install {package}.") from error
    if done.returncode:
        raise CabinsError(
            f"{command[0]} failed with exit code {done.returncode}: {' '.join(done.stderr.split())[-400:]}"
        )
    return done.stdout
