"""A trained per-residue task."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..features.embeddings import Embeddings
from ..features.windows import windows
from ..protein import Protein, residue_codes
from ..svm.kernels import KernelMachine, single, spans
from .kinds import task_of
from .residues import encode_residues
from .settings import Settings

__all__ = ["Predictor", "SecondStage", "Stages", "mean_outputs"]


def mean_outputs(machines: tuple[KernelMachine, ...], X: np.ndarray, threads: int) -> np.ndarray:
    if len(machines) == 1:
        return machines[0].outputs(X, threads)
    blocks = (single(X[span]) for span in spans(len(X), 2048))
    return np.vstack([np.mean([machine.outputs(block, threads) for machine in machines], axis=0) for block in blocks])


@dataclass(frozen=True, eq=False)
class SecondStage:
    """SVMs that read a window of the first stage's outputs."""

    weights: np.ndarray
    machine: KernelMachine

    def outputs(self, first: np.ndarray, segments: np.ndarray, threads: int) -> np.ndarray:
        return self.machine.outputs(windows(first, segments, self.weights), threads)


@dataclass(frozen=True, eq=False)
class Stages:
    """The SVMs of a task and its companions. The first stage is the mean of its machines."""

    first: tuple[KernelMachine, ...]
    second: SecondStage | None

    def outputs(self, X: np.ndarray, segments: np.ndarray, threads: int) -> np.ndarray:
        outputs = mean_outputs(self.first, X, threads)
        return self.second.outputs(outputs, segments, threads) if self.second else outputs


@dataclass(frozen=True, eq=False)
class Predictor:
    """It takes one protein at a time, so that not even rounding depends on what else is predicted."""

    settings: Settings
    stages: Stages
    columns: slice  # this task's part of the outputs
    readout: np.ndarray
    trained_on: dict[str, Any]  # dataset, proteins, residues, checksum and unrelated_to

    def outputs(self, protein: Protein, embeddings: Embeddings, threads: int) -> np.ndarray:
        return self.stages.outputs(
            encode_residues(protein, self.settings.encoding, embeddings), protein.segments, threads
        )

    def codes(self, protein: Protein) -> np.ndarray:
        return residue_codes(protein.sequence)

    def scores(self, protein: Protein, outputs: np.ndarray) -> np.ndarray:
        return task_of(self.settings).scores(outputs[:, self.columns], self.codes(protein), self.readout)
