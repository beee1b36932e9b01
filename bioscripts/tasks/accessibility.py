"""Relative solvent accessibility, by SVM-Cabins."""

import numpy as np

from ..cabins.coding import decode, decode_continuous, encode
from ..protein import MAXIMUM_AREAS
from .residues import Residues, is_known
from .settings import Settings
from .task import signs

__all__ = ["Accessibility"]


class Accessibility:
    """Scores are the 13 decision values, then the training mean of the residue's type."""

    label = "rsa"
    is_calibrated = False

    def __init__(self, settings: Settings) -> None:
        self._decoder = settings.decoder

    def targets(self, residues: Residues, training: np.ndarray) -> np.ndarray:
        rsa = residues.labels("rsa")
        return signs(encode(rsa), is_known(rsa)[:, None])

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """Minus the continuous decoder's mean absolute error."""
        return -float(np.abs(decode_continuous(outputs) - residues.labels("rsa")[rows]).mean())

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        """The mean of each residue type, or the overall mean for a type that never occurs."""
        rsa, codes = residues.labels("rsa")[rows], residues.codes[rows]
        counts = np.bincount(codes, minlength=len(MAXIMUM_AREAS))
        return np.where(counts, np.bincount(codes, rsa, len(counts)) / np.maximum(counts, 1), rsa.mean())

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray:
        return np.column_stack([outputs, readout[codes]])

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        outputs, means = scores[:, :-1], scores[:, -1]
        rsa = decode(outputs > 0, means) if self._decoder == "pattern" else decode_continuous(outputs)
        return {"rsa": rsa, "asa": rsa * MAXIMUM_AREAS[codes] / 100}
