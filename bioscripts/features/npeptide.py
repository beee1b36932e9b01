"""Generalised n-peptide codings (Yu et al. 2003): how often each run of n letters occurs."""

from collections.abc import Sequence

import numpy as np

from ..protein import AMINO_ACIDS, SS3, residue_codes
from ..svm.kernels import Matrix

__all__ = ["ALPHABETS", "frequencies", "letter_codes"]

GROUPS = ("DEKRH", "STNQCG", "FWY", "AVLIMP")  # charged, polar, aromatic, nonpolar
ALPHABETS = {"aa": len(AMINO_ACIDS), "groups": len(GROUPS), "ss": len(SS3)}
_GROUP_OF = np.array([*(next(at for at, group in enumerate(GROUPS) if aa in group) for aa in AMINO_ACIDS), len(GROUPS)])


def letter_codes(sequence: str, alphabet: str) -> np.ndarray:
    """For ``aa`` or ``groups``. An unknown residue gets the size of the alphabet."""
    return residue_codes(sequence) if alphabet == "aa" else _GROUP_OF[residue_codes(sequence)]


def frequencies(chains: Sequence[np.ndarray], letters: int, n: int, parts: int) -> Matrix:
    """Sparse, shape (chains, parts * letters ** n). Each part sums to 1, or to 0 if it has no run.

    A run belongs to the part in which it starts. One with an unknown letter is not counted.
    """
    from scipy import sparse  # slow to import, and only these codings need it

    lengths = np.array([len(chain) for chain in chains])
    owner = np.repeat(np.arange(len(chains)), lengths)
    position = np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]
    runs = np.lib.stride_tricks.sliding_window_view(np.concatenate([*chains, np.zeros(n, int)]), n)[:-1]
    counted = (position + n <= lengths[owner]) & (runs < letters).all(axis=1)
    owner, part = owner[counted], (position * parts // lengths[owner])[counted]
    columns = part * letters**n + runs[counted] @ letters ** np.arange(n)[::-1]
    shares = 1 / np.bincount(owner * parts + part)[owner * parts + part]
    return sparse.csr_array((shares, (owner, columns)), (len(chains), parts * letters**n))
