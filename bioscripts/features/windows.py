"""A residue is described by the window of positions around it."""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import CabinsError
from ..io.profiles import BACKGROUND, sequence_profile
from ..io.pssm import relative_entropy
from ..protein import AMINO_ACIDS, Protein, residue_codes
from .sources import Encoding

__all__ = ["encode_protein", "position_values", "window_weights", "windows"]

# Stored models depend on these: new values need a new field in `Encoding`.
IDENTITY_WEIGHT, COMPOSITION_WEIGHT = 0.5, 3.0
END_REACH = 10
LENGTH_RANGE = (30, 600)  # beyond it, length says nothing more, and training chains are rare
_IDENTITIES = IDENTITY_WEIGHT * np.eye(len(AMINO_ACIDS) + 1, len(AMINO_ACIDS), dtype=np.float32)


@cache
def window_weights(width: int, taper: float) -> np.ndarray:
    """Weights that fall as ``1 / (1 + taper * distance)``, with a mean square of 1."""
    weights = 1 / (1 + taper * np.abs(np.arange(width) - width // 2))
    return (weights / np.sqrt(np.square(weights).mean())).astype(np.float32)


def windows(values: np.ndarray, segments: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each position's weighted neighbours side by side, with zeros past the ends of its segment.

    `segments` numbers the unbroken stretches from 0, in order.
    """
    half, depth = len(weights) // 2, values.shape[1]
    starts = np.arange(len(values)) + half * segments
    padded = np.zeros((starts[-1] + len(weights), depth), np.float32)
    padded[starts + half] = values
    rows = sliding_window_view(padded.ravel(), len(weights) * depth)[starts * depth]
    rows *= np.repeat(weights, depth)
    return rows


def position_values(protein: Protein, encoding: Encoding) -> np.ndarray:
    """20 scores in [0, 1], then what else the source gives: indel and entropy, entropy, or nothing."""
    if problem := encoding.objection(protein):
        raise CabinsError(problem)
    profile = (
        protein.profile if protein.profile and encoding.source != "sequence" else sequence_profile(protein.sequence)
    )
    scores = np.clip(profile.scores, -5, 5)
    columns = [0.5 + 0.1 * scores]
    if encoding.source == "profile":
        columns += [profile.indel, profile.entropy]
    elif encoding.source == "scores":
        columns.append(relative_entropy(BACKGROUND * np.exp2(scores / 2)))
    return np.column_stack(columns).astype(np.float32)


def encode_protein(protein: Protein, encoding: Encoding) -> np.ndarray:
    """One row for each residue."""
    values = position_values(protein, encoding)
    rows = windows(values, protein.segments, window_weights(encoding.window, encoding.taper))
    return np.hstack([rows, _context(protein, values)]) if encoding.context else rows


def _context(protein: Protein, values: np.ndarray) -> np.ndarray:
    """What a window cannot show: the residue itself, the chain's composition and length, and its ends."""
    length, letters = len(protein), len(AMINO_ACIDS)
    columns = np.empty((length, 2 * letters + 3), np.float32)
    columns[:, :letters] = _IDENTITIES[residue_codes(protein.sequence)]
    columns[:, letters:-3] = COMPOSITION_WEIGHT * values[:, :letters].mean(axis=0)
    columns[:, -3] = math.log(min(max(length, LENGTH_RANGE[0]), LENGTH_RANGE[1]) / 150)
    columns[:, -2] = np.exp(-np.arange(length) / END_REACH)
    columns[:, -1] = columns[::-1, -2]
    return columns
