"""What a per-residue task must say: its binary questions, and how their answers become predictions."""

from typing import Protocol

import numpy as np

from .residues import Residues
from .settings import Settings

__all__ = ["Task", "signs"]


def signs(is_positive: np.ndarray, takes_part: np.ndarray) -> np.ndarray:
    """SVM targets: +1, -1, or 0 for a residue that takes no part."""
    return (np.where(is_positive, 1, -1) * takes_part).astype(np.int8)


class Task(Protocol):
    """SVM *outputs* become *scores* through a learned *readout*. Decoding the scores learns nothing."""

    label: str
    is_calibrated: bool  # whether `learn_readout` needs outputs for residues that the SVMs did not see

    def targets(self, residues: Residues, settings: Settings) -> np.ndarray:
        """Shape (residues, SVMs)."""

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """What tuning maximises, from the first stage's outputs for the labelled residues `rows`."""

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        """From the labelled residues `rows` and, for a calibrated task, their held-out outputs."""

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray: ...

    def decode(self, scores: np.ndarray, codes: np.ndarray, settings: Settings) -> dict[str, np.ndarray]:
        """Columns of ``residues.tsv``."""
