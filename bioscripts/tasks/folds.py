"""Folds of whole proteins."""

from collections.abc import Sequence

import numpy as np

from ..errors import CabinsError
from ..protein import Protein

__all__ = ["assign_folds"]


def assign_folds(proteins: Sequence[Protein], count: int, seed: int) -> np.ndarray:
    """A fold from 0 for each protein, at random. It depends on the sequences alone, so copies stay together."""
    sequences, which = np.unique(np.array([protein.sequence for protein in proteins], object), return_inverse=True)
    if len(sequences) < count:
        raise CabinsError(
            f"{count} folds need {count} different labelled chains to train on, and there are {len(sequences)}. "
            "Add chains or use fewer folds."
        )
    return (np.random.default_rng(seed).permutation(len(sequences)) % count)[which]
