"""Profiles from an alignment, or from the sequence alone."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..io.pssm import relative_entropy
from ..protein import AMINO_ACIDS, UNKNOWN_RESIDUE, Profile, residue_codes

__all__ = ["BACKGROUND", "alignment_profile", "sequence_profile"]

# Robinson and Robinson (1991), as in BLAST.
BACKGROUND = np.array(
    [
        *(0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295, 0.07377, 0.02199, 0.05142),
        *(0.09019, 0.05744, 0.02243, 0.03856, 0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441),
    ]
)
PSEUDOCOUNTS = 10
GAP = UNKNOWN_RESIDUE + 1


@cache
def _blosum62() -> np.ndarray:
    """Rows for the 20 amino acids and an unknown residue."""
    from Bio.Align import substitution_matrices  # slow to import, and not needed for a PSSM

    matrix = substitution_matrices.load("BLOSUM62")
    return np.array([[matrix[row][column] for column in AMINO_ACIDS] for row in f"{AMINO_ACIDS}X"], np.float32)


def sequence_profile(sequence: str) -> Profile:
    nothing = np.zeros(len(sequence))
    return Profile("sequence", _blosum62()[residue_codes(sequence)], nothing, nothing)


def alignment_profile(rows: Sequence[str]) -> Profile:
    """Scores as PSI-BLAST derives them (Altschul et al. 1997). Rows have one letter, ``-`` or ``.`` a column."""
    letters = np.frombuffer("".join(rows).encode(), np.uint8)
    codes = np.where(np.isin(letters, list(b".-")), GAP, residue_codes("".join(rows))).reshape(len(rows), -1)
    cells = codes + (GAP + 1) * np.arange(codes.shape[1])

    def column_totals(weights: np.ndarray) -> np.ndarray:
        totals = np.bincount(cells.ravel(), np.repeat(weights, codes.shape[1]), (GAP + 1) * codes.shape[1])
        return totals.reshape(-1, GAP + 1)

    counts = column_totals(np.ones(len(rows)))
    kinds = (counts[:, :UNKNOWN_RESIDUE] > 0).sum(axis=1)
    # Henikoff weights: a row counts for more where its residue is rare in the column.
    shares = np.where(codes < UNKNOWN_RESIDUE, 1 / (np.maximum(kinds, 1) * counts.ravel()[cells]), 0)
    weighted = column_totals(shares.sum(axis=1))[:, :UNKNOWN_RESIDUE]
    weighted[kinds == 0] = BACKGROUND
    observed = weighted / weighted.sum(axis=1, keepdims=True)
    substitutions = BACKGROUND * np.exp2(_blosum62()[:UNKNOWN_RESIDUE] / 2)
    expected = observed @ (substitutions / substitutions.sum(axis=1, keepdims=True))
    evidence = max(kinds.mean() - 1, 0)
    frequencies = (evidence * observed + PSEUDOCOUNTS * expected) / (evidence + PSEUDOCOUNTS)
    scores = 2 * np.log2(frequencies / BACKGROUND)
    return Profile("alignment", scores, counts[:, GAP] / len(rows), relative_entropy(weighted) * (kinds > 0))
