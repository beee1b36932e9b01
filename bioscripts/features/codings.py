"""The ways to code a whole protein, by name: ``aa2``, ``ss3/2``, ``esm2-35m``, ``esm2-35m:11/3``."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import CabinsError
from ..svm.kernels import Matrix
from .esm.backbones import BACKBONES
from .npeptide import ALPHABETS, frequencies
from .pooling import ENDS, THIRDS

__all__ = ["CLASSIC_CODINGS", "SEQUENCE_CODINGS", "Coding"]

WIDEST_DENSE = 2000
CLASSIC_CODINGS = (
    *("aa1", "aa1/2", "aa1/3", "aa1/4", "aa1/5", "aa2", "aa2/2", "aa3", "aa4"),
    *("groups1/5", "groups2", "groups2/3", "groups3", "groups3/2", "groups4"),
    *("ss1/3", "ss1/5", "ss2", "ss2/3", "ss2/5", "ss3", "ss3/2", "ss4", "ss4/3"),
)


SEQUENCE_CODINGS = ("aa1", "aa1/3", "aa1/5", "aa2", "aa3", "groups3", "groups2/3")


@dataclass(frozen=True)
class Coding:
    """`source` is an alphabet or a backbone. For a backbone, `order` is the one layer to use, or 0 for all its taps."""

    source: str
    order: int
    parts: int

    @classmethod
    def named(cls, name: str) -> "Coding":
        if found := re.fullmatch(f"({'|'.join(ALPHABETS)})([1-4])(?:/([1-5]))?", name) or re.fullmatch(
            rf"({'|'.join(BACKBONES)})(?::([1-9]\d?))?(?:/(3))?", name
        ):
            coding = cls(found[1], int(found[2] or 0), int(found[3] or 1))
            if not coding.is_embedding or coding.order in (0, *(taps := BACKBONES[coding.source].taps)):
                return coding
            raise CabinsError(f"{name}: the layers that are kept are {', '.join(map(str, taps))}. Name one of them.")
        raise CabinsError(f"{name} is not a coding. Write one like aa2, groups3/2, ss1/5, esm2-35m or esm2-35m:11/3.")

    @property
    def is_embedding(self) -> bool:
        return self.source in BACKBONES

    def encode(self, chains: Sequence[np.ndarray]) -> Matrix:
        """From each chain's letter codes, or its pooled embedding. An n-peptide row ends in the log of the length."""
        if self.is_embedding:
            taps = BACKBONES[self.source].taps
            layers = slice(None) if not self.order else taps.index(self.order)
            means = ENDS if self.parts == 1 else THIRDS
            return np.array([pooled[means].reshape(3, len(taps), -1)[:, layers].ravel() for pooled in chains])
        from scipy import sparse  # slow to import, and an embedding does not need it

        # Square roots give rare and common runs a like spread, and need no scaler.
        roots = (frequencies(chains, ALPHABETS[self.source], self.order, self.parts) / self.parts).sqrt()
        rows = sparse.hstack([roots, np.log([[len(chain)] for chain in chains])], "csr")
        return rows.toarray() if rows.shape[1] <= WIDEST_DENSE else rows
