"""A trained task."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..features.windows import encode_protein, windows
from ..protein import Protein, residue_codes
from ..svm.kernels import KernelMachine
from .accessibility import Accessibility
from .settings import Settings
from .structure import SecondaryStructure
from .task import Task

__all__ = ["TASKS", "Predictor", "SecondStage"]

TASKS: dict[str, Task] = {"ss": SecondaryStructure(), "asa": Accessibility()}


@dataclass(frozen=True, eq=False)
class SecondStage:
    """SVMs that read a window of the first stage's outputs."""

    weights: np.ndarray
    machine: KernelMachine

    def outputs(self, first: np.ndarray, segments: np.ndarray, threads: int) -> np.ndarray:
        return self.machine.outputs(windows(first, segments, self.weights), threads)


@dataclass(frozen=True, eq=False)
class Predictor:
    settings: Settings
    first: KernelMachine
    second: SecondStage | None
    readout: np.ndarray
    trained_on: dict[str, Any]  # dataset, proteins, residues, and optionally unrelated_to

    def scores(self, protein: Protein, threads: int = 1) -> np.ndarray:
        """One protein at a time, so that not even rounding depends on what else is predicted."""
        outputs = self.first.outputs(encode_protein(protein, self.settings.encoding), threads)
        if self.second:
            outputs = self.second.outputs(outputs, protein.segments, threads)
        return TASKS[self.settings.task].scores(outputs, residue_codes(protein.sequence), self.readout)

    def predict(self, protein: Protein, threads: int = 1) -> dict[str, np.ndarray]:
        """Columns of ``residues.tsv``."""
        scores = self.scores(protein, threads)
        return TASKS[self.settings.task].decode(scores, residue_codes(protein.sequence), self.settings)
