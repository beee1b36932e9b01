"""What a task must say: its binary questions, and how their answers become predictions."""

from typing import Protocol

import numpy as np

from .residues import Residues

__all__ = ["Task", "signs"]


def signs(is_positive: np.ndarray, takes_part: np.ndarray) -> np.ndarray:
    """SVM targets: +1, -1, or 0 for a row that takes no part."""
    return (2 * is_positive.astype(np.int8) - 1) * takes_part


class Task(Protocol):
    """SVM *outputs* become *scores* through a learned *readout*. Decoding the scores learns nothing."""

    label: str
    is_calibrated: bool  # whether `learn_readout` needs outputs for rows that the SVMs did not see

    def targets(self, residues: Residues, training: np.ndarray) -> np.ndarray:
        """Shape (all rows, SVMs). Any scale comes from the rows `training` alone."""

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """What tuning maximises, from the first stage's outputs for the labelled `rows`."""

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        """From the labelled `rows` and, for a calibrated task, their held-out outputs."""

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray: ...

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        """Columns of the results."""
