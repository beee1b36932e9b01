"""Datasets by name or by path."""

from collections.abc import Callable
from pathlib import Path

from ..errors import CabinsError
from . import classic
from .dataset import Dataset
from .folder import read_folder
from .names import example_folder

__all__ = ["READERS", "load_dataset"]

READERS: dict[str, Callable[[], Dataset]] = {
    "example": lambda: read_folder(example_folder()),
    "rs126": classic.rs126,
    "rs126-psiblast": classic.rs126_psiblast,
    "cb513": classic.cb513,
    "25pdb": classic.pdb25,
    "dssp-chains": classic.dssp_chains,
    "jpred": classic.jpred,
    "blind": classic.blind,
}


def load_dataset(name_or_path: str) -> Dataset:
    """A name wins over a folder of the same name, which ``./name`` reaches."""
    if name_or_path.lower() in READERS:
        return READERS[name_or_path.lower()]()
    if Path(name_or_path).is_dir():
        return read_folder(Path(name_or_path))
    raise CabinsError(f"{name_or_path} is neither a dataset folder nor one of: {', '.join(READERS)}.")
