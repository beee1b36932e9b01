"""Folds of whole proteins."""

from collections.abc import Sequence

import numpy as np

from ..errors import CabinsError
from ..protein import Protein

__all__ = ["assign_folds", "inner_folds"]


def inner_folds(proteins: Sequence[Protein], most: int, seed: int, classes: np.ndarray | None = None) -> np.ndarray:
    """Of a training set, which gets fewer if it is small."""
    if (groups := len({protein.kin or protein.sequence for protein in proteins})) < 2:
        raise CabinsError("Training needs at least two unrelated chains, beside any that are held out. Add chains.")
    return assign_folds(proteins, min(most, groups), seed, classes)


def assign_folds(proteins: Sequence[Protein], count: int, seed: int, classes: np.ndarray | None = None) -> np.ndarray:
    """A fold from 0 for each protein, whatever their order. Kin, and copies of a sequence, stay together.

    With a class for each protein, every class is spread evenly over the folds.
    """
    keys = np.array([protein.kin or protein.sequence for protein in proteins], object)
    _, group_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    is_kin = any(protein.kin for protein in proteins)
    if len(sizes) < count:
        what, more = ("unrelated groups of", ", or pass '--split random'") if is_kin else ("different", "")
        raise CabinsError(
            f"{count} folds need {count} {what} labelled chains to train on, and there are {len(sizes)}. "
            f"Add chains or use fewer folds{more}."
        )
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    if not is_kin and classes is None:
        return (shuffled % count)[group_of]
    kinds = np.zeros(len(sizes), int)
    if classes is not None:
        np.maximum.at(kinds, group_of, np.unique(classes, return_inverse=True)[1])
    # The largest group first, each into the fold that has least of its class, and then least in all.
    filled, totals, folds = np.zeros((kinds.max() + 1, count)), np.zeros(count), np.empty(len(sizes), int)
    for group in np.lexsort((shuffled, -sizes)):
        folds[group] = fold = np.lexsort((totals, filled[kinds[group]]))[0]
        filled[kinds[group], fold] += sizes[group]
        totals[fold] += sizes[group]
    return folds[group_of]
