"""The residues of many proteins, end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..features.sources import Encoding
from ..features.windows import encode_protein
from ..protein import Protein, residue_codes

__all__ = ["Residues", "is_known"]


def is_known(labels: np.ndarray) -> np.ndarray:
    return ~np.isnan(labels) if labels.dtype.kind == "f" else labels != ""


@dataclass(frozen=True, eq=False)
class Residues:
    proteins: Sequence[Protein]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(protein) for protein in self.proteins])

    @cached_property
    def chains(self) -> np.ndarray:
        """For each residue, the number of its protein."""
        return np.repeat(np.arange(len(self.proteins)), self.lengths)

    @cached_property
    def segments(self) -> np.ndarray:
        """For each residue, the number of its unbroken stretch among those of all proteins."""
        return np.cumsum(np.concatenate([np.diff(protein.segments, prepend=-1) for protein in self.proteins])) - 1

    @cached_property
    def codes(self) -> np.ndarray:
        return residue_codes("".join(protein.sequence for protein in self.proteins))

    def labels(self, name: str) -> np.ndarray:
        unknown = np.nan if name == "rsa" else ""
        return np.concatenate([protein.labels.get(name, np.full(len(protein), unknown)) for protein in self.proteins])

    def encode(self, encoding: Encoding) -> np.ndarray:
        width = encode_protein(self.proteins[0], encoding).shape[1]
        X = np.empty((len(self.chains), width), np.float32)
        for protein, rows in zip(self.proteins, self.split(X), strict=True):
            rows[:] = encode_protein(protein, encoding)
        return X

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Views of each protein's part of an array with a row for each residue."""
        return np.split(values, np.cumsum(self.lengths)[:-1])
