"""Tasks whose labels are any numbers: the 13 cabins, with their edges at the training labels' percentiles."""

import numpy as np

from ..cabins.coding import CABINS, EDGES, decode_continuous
from .residues import Residues, is_known
from .settings import Settings
from .task import signs

__all__ = ["Quantity"]

_LOW, _HIGH = np.searchsorted(EDGES, CABINS).T


class Quantity:
    """The readout is the edges. The one score is the value."""

    is_calibrated = False

    def __init__(self, settings: Settings) -> None:
        self.label = settings.task

    def targets(self, residues: Residues, training: np.ndarray) -> np.ndarray:
        values, edges = residues.labels(self.label)[:, None], self.learn_readout(residues, training, None)
        inside = ((values >= edges[_LOW]) | (_LOW == 0)) & ((values <= edges[_HIGH]) | (_LOW > 0))
        return signs(inside, is_known(values))

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """Minus the mean absolute error."""
        values = self.scores(outputs, rows, self.learn_readout(residues, rows, None))[:, 0]
        return -float(np.abs(values - residues.labels(self.label)[rows]).mean())

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        return np.percentile(residues.labels(self.label)[rows], EDGES)

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray:
        return np.interp(decode_continuous(outputs), EDGES, readout)[:, None]

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        return {self.label: scores[:, 0]}
