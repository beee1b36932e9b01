"""Datasets by name or by path."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..errors import CabinsError
from . import classic, modern, whole
from .dataset import Dataset
from .folder import read_folder
from .names import example_folder

__all__ = ["READERS", "load_dataset"]


def _example() -> Dataset:
    """Its chains were chosen to be unrelated."""
    note = "The published figures are on other, larger sets, and are here only for scale."
    return replace(read_folder(example_folder()), split="random", notes={"ss": note, "asa": note})


READERS: dict[str, Callable[[], Dataset]] = {
    "example": _example,
    "rs126": classic.rs126,
    "rs126-psiblast": classic.rs126_psiblast,
    "cb513": classic.cb513,
    "25pdb": classic.pdb25,
    "dssp-chains": classic.dssp_chains,
    "jpred": classic.jpred,
    "blind": classic.blind,
    "netsurfp": modern.netsurfp,
    "cb6133": modern.cb6133,
    "esm-training": modern.esm_training,
    "cb513-modern": modern.cb513_modern,
    "ts115": modern.ts115,
    "casp12": modern.casp12,
    "new364": modern.new364,
    "dd-train": lambda: whole.ding_dubchak("train"),
    "dd-test": lambda: whole.ding_dubchak("test"),
    "edd": whole.edd,
    "scop40": whole.scop40,
    "scop40-open": whole.scop40_open,
    "tape-train": lambda: whole.tape("train"),
    "tape-test": lambda: whole.tape("test"),
    "deeploc-train": lambda: whole.deeploc("train"),
    "deeploc-test": lambda: whole.deeploc("test"),
    "deeploc-hard": lambda: whole.deeploc("hard"),
}


def load_dataset(name_or_path: str) -> Dataset:
    """A name wins over a folder of the same name, which ``./name`` reaches."""
    if name_or_path.lower() in READERS:
        return READERS[name_or_path.lower()]()
    if Path(name_or_path).is_dir():
        return read_folder(Path(name_or_path))
    raise CabinsError(f"{name_or_path} is neither a dataset folder nor one of: {', '.join(READERS)}.")
