"""The rows that a task learns from: the residues of many proteins end to end, or the proteins themselves."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..features.embeddings import Embeddings
from ..features.sources import Encoding
from ..features.windows import encode_protein
from ..io.cache import cache_folder
from ..protein import Protein, residue_codes
from ..svm.progress import counted
from ..svm.resources import Resources

__all__ = ["Chains", "Residues", "encode_residues", "is_known"]


def is_known(labels: np.ndarray) -> np.ndarray:
    return ~np.isnan(labels) if labels.dtype.kind == "f" else labels != ""


def encode_residues(protein: Protein, encoding: Encoding, embeddings: Embeddings) -> np.ndarray:
    if encoding.is_embedding:
        return embeddings.residues(encoding.source, protein.sequence)
    return encode_protein(protein, encoding)


@dataclass(frozen=True, eq=False)
class Residues:
    proteins: Sequence[Protein]
    _labels: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    unit = "residues"

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of rows of each protein."""
        return np.array([len(protein) for protein in self.proteins])

    @cached_property
    def chains(self) -> np.ndarray:
        """For each row, the number of its protein."""
        return np.repeat(np.arange(len(self.proteins)), self.lengths)

    @cached_property
    def segments(self) -> np.ndarray:
        """For each residue, the number of its unbroken stretch among those of all proteins."""
        return np.cumsum(np.concatenate([np.diff(protein.segments, prepend=-1) for protein in self.proteins])) - 1

    @cached_property
    def codes(self) -> np.ndarray:
        return residue_codes("".join(protein.sequence for protein in self.proteins))

    def _of(self, protein: Protein, name: str) -> np.ndarray | None:
        return protein.labels.get(name)

    def labels(self, name: str) -> np.ndarray:
        if name not in self._labels:
            parts = [self._of(protein, name) for protein in self.proteins]
            is_number = name == "rsa" or any(part is not None and part.dtype.kind == "f" for part in parts)
            self._labels[name] = np.concatenate(
                [
                    np.full(length, np.nan if is_number else "") if part is None else part
                    for part, length in zip(parts, self.lengths, strict=True)
                ]
            )
        return self._labels[name]

    def embeddings(self, resources: Resources) -> Embeddings:
        sizes = [len(protein) for protein in self.proteins]
        return Embeddings(resources.thread_count(), (sum(sizes), max(sizes)), is_kept=True)

    def encode(self, encoding: Encoding, resources: Resources) -> np.ndarray:
        embeddings = self.embeddings(resources)
        first = encode_residues(self.proteins[0], encoding, embeddings)
        shape = (len(self.chains), first.shape[1])
        if encoding.is_embedding and first[0].nbytes * shape[0] > 0.8 * resources.budget_bytes():
            with tempfile.TemporaryFile(dir=cache_folder()) as scratch:
                X = np.asarray(np.memmap(scratch, first.dtype, "w+", shape=shape))
        else:
            X = np.empty(shape, first.dtype)
        encoded = embeddings.map(lambda protein: encode_residues(protein, encoding, embeddings), self.proteins)
        for rows, values in zip(self.split(X), counted(encoded, len, len(X), "residues"), strict=True):
            rows[:] = values
        return X

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Views of each protein's part of an array with an entry for each row."""
        return np.split(values, np.cumsum(self.lengths)[:-1])


class Chains(Residues):
    """One row for each protein."""

    unit = "proteins"

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.ones(len(self.proteins), int)

    @cached_property
    def codes(self) -> np.ndarray:
        """The length of each protein, in place of a residue's type."""
        return np.array([len(protein) for protein in self.proteins])

    def _of(self, protein: Protein, name: str) -> np.ndarray | None:
        return np.array([protein.traits[name]]) if name in protein.traits else None
