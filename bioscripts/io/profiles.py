"""Profiles from an alignment, or from the sequence alone."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..protein import AMINO_ACIDS, UNKNOWN_RESIDUE, Profile, residue_codes
from .pssm import relative_entropy

__all__ = ["BACKGROUND", "alignment_profile", "letters_profile", "log_odds", "sequence_profile"]

# Robinson and Robinson (1991), as in BLAST.
BACKGROUND = np.array(
    [
        *(0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295, 0.07377, 0.02199, 0.05142),
        *(0.09019, 0.05744, 0.02243, 0.03856, 0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441),
    ]
)
PSEUDOCOUNTS = 10
GAP = UNKNOWN_RESIDUE + 1
CELLS_AT_ONCE = 2**19
_CELL_CODES = residue_codes(bytes(range(256)).upper().decode("latin-1")).astype(np.uint8)
_CELL_CODES[list(b".-")] = GAP


@cache
def _blosum62() -> np.ndarray:
    """Rows for the 20 amino acids and an unknown residue."""
    from Bio.Align import substitution_matrices  # slow to import, and not needed for a PSSM

    matrix = substitution_matrices.load("BLOSUM62")
    return np.array([[matrix[row][column] for column in AMINO_ACIDS] for row in f"{AMINO_ACIDS}X"], np.float32)


def sequence_profile(sequence: str) -> Profile:
    nothing = np.zeros(len(sequence))
    return Profile("sequence", _blosum62()[residue_codes(sequence)], nothing, nothing)


def log_odds(observed: np.ndarray, evidence: float | np.ndarray) -> np.ndarray:
    """Half-bit scores from frequencies and BLOSUM62 pseudocounts, as in PSI-BLAST (Altschul et al. 1997)."""
    substitutions = BACKGROUND * np.exp2(_blosum62()[:UNKNOWN_RESIDUE] / 2)
    expected = observed @ (substitutions / substitutions.sum(axis=1, keepdims=True))
    return 2 * np.log2((evidence * observed + PSEUDOCOUNTS * expected) / (evidence + PSEUDOCOUNTS) / BACKGROUND)


def alignment_profile(rows: Sequence[str]) -> Profile:
    """Rows have one letter, ``-`` or ``.`` a column."""
    return letters_profile(np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1))


def letters_profile(letters: np.ndarray) -> Profile:
    """From an alignment as a matrix of ASCII codes. It is read in blocks, however deep it is."""
    depth, width = letters.shape
    step, offsets = 1 + CELLS_AT_ONCE // width, (GAP + 1) * np.arange(width)

    def column_totals(shares: np.ndarray | None) -> np.ndarray:
        """Each row counts once, or by the sum of its cells' shares."""
        totals = np.zeros((GAP + 1) * width)
        for first in range(0, depth, step):
            cells = _CELL_CODES[letters[first : first + step]] + offsets
            weights = None if shares is None else np.repeat(shares.ravel()[cells].sum(axis=1), width)
            totals += np.bincount(cells.ravel(), weights, len(totals))
        return totals.reshape(width, GAP + 1)

    counts = column_totals(None)
    kinds = (counts[:, :UNKNOWN_RESIDUE] > 0).sum(axis=1)
    # Henikoff weights: a row counts for more where its residue is rare in the column.
    shares = (np.arange(GAP + 1) < UNKNOWN_RESIDUE) / np.maximum(kinds[:, None] * counts, 1)
    weighted = column_totals(shares)[:, :UNKNOWN_RESIDUE]
    weighted[kinds == 0] = BACKGROUND
    scores = log_odds(weighted / weighted.sum(axis=1, keepdims=True), max(kinds.mean() - 1, 0))
    return Profile("alignment", scores, counts[:, GAP] / depth, relative_entropy(weighted) * (kinds > 0))
