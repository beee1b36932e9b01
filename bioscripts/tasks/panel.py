"""A trained per-protein task: one SVM for each coding, their jury, and a combiner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..features.codings import Coding
from ..features.embeddings import Embeddings
from ..features.npeptide import letter_codes
from ..protein import NOT_FOLDS, SHUFFLED, Protein
from ..svm.kernels import KernelMachine, Matrix, single
from .calibration import softmax
from .kinds import task_of
from .predictor import Predictor
from .settings import Settings

__all__ = [
    "JURY",
    "Ballot",
    "Linear",
    "Panel",
    "ProteinPredictor",
    "Radial",
    "code_proteins",
    "read_sources",
    "weigh_length",
]

JURY = "jury"
MOST_PAIRED_CLASSES = 40
LENGTH_MARGIN = 1.5


def read_sources(
    protein: Protein, codings: Sequence[str], structure: Predictor | None, embeddings: Embeddings
) -> dict[str, np.ndarray]:
    """What the codings count or pool, once for each alphabet and backbone."""
    sources = {}
    for coding in {coding.source: coding for coding in map(Coding.named, codings)}.values():
        if coding.is_embedding:
            sources[coding.source] = embeddings.pooled(coding.source, protein.sequence)
        elif coding.source == "ss":
            assert structure is not None
            scores = structure.scores(protein, structure.outputs(protein, embeddings, 1))
            columns = task_of(structure.settings).decode(scores, structure.codes(protein))
            sources["ss"] = np.argmax([columns["p_H"], columns["p_E"], columns["p_C"]], axis=0)
        else:
            sources[coding.source] = letter_codes(protein.sequence, coding.source)
    return sources


def code_proteins(sources: Sequence[Mapping[str, np.ndarray]], codings: Sequence[str]) -> dict[str, Matrix]:
    parsed = {name: Coding.named(name) for name in codings}
    return {name: coding.encode([each[coding.source] for each in sources]) for name, coding in parsed.items()}


@dataclass(frozen=True, eq=False)
class Linear:
    """Linear SVMs on rows that are standardised, then scaled to unit length. It holds none of the training rows."""

    origin: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    def scaled(self, X: np.ndarray) -> np.ndarray:
        rows = (single(X) - self.origin) / self.spread
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return self.scaled(X) @ self.weights + self.intercept


@dataclass(frozen=True, eq=False)
class Radial:
    """RBF SVMs on n-peptide rows, whose last column, the length, has a weight of its own."""

    length_weight: float
    machine: KernelMachine

    def outputs(self, X: Matrix) -> np.ndarray:
        return self.machine.outputs(weigh_length(X, self.length_weight))


def weigh_length(X: Matrix, weight: float) -> Matrix:
    weighted = X.copy()
    if isinstance(X, np.ndarray):
        weighted[:, -1] *= weight
    else:
        weighted.data[weighted.indices == X.shape[1] - 1] *= weight
    return weighted


class Ballot:
    """The binary questions that a coding's SVMs answer, and what their outputs say of each class.

    A few classes meet one against one. Many, or those of an embedding, meet one against the rest.
    """

    def __init__(self, settings: Settings, coding: str) -> None:
        self.count = len(settings.classes)
        self.is_paired = 0 < self.count <= MOST_PAIRED_CLASSES and not Coding.named(coding).is_embedding
        self.pairs = np.transpose(np.triu_indices(self.count if self.is_paired else 0, 1))

    def _duels(self, outputs: np.ndarray) -> np.ndarray:
        """Shape (rows, classes, classes - 1): each class's margins against the others."""
        margins = np.zeros((len(outputs), self.count, self.count), np.float32)
        margins[:, self.pairs[:, 0], self.pairs[:, 1]] = outputs
        margins[:, self.pairs[:, 1], self.pairs[:, 0]] = -outputs
        return margins[:, ~np.eye(self.count, dtype=bool)].reshape(len(outputs), self.count, -1)

    def margins(self, outputs: np.ndarray) -> np.ndarray:
        """One value for each class, larger for a likelier one. The 13 outputs of a number stay as they are."""
        if self.is_paired:
            return self._duels(outputs).min(axis=2)
        return np.hstack([outputs, -outputs]) if self.count == 2 else outputs

    def votes(self, outputs: np.ndarray) -> np.ndarray:
        """The classes that each class beats. Its margin, too small to outweigh a vote, breaks ties."""
        margins = self.margins(outputs)
        if not self.count:
            return margins
        wins = (self._duels(outputs) > 0).sum(axis=2) if self.is_paired else margins.argsort(axis=1).argsort(axis=1)
        return wins + 1e-3 * np.tanh(margins)


@dataclass(frozen=True, eq=False)
class Panel:
    """`combiner` has a weight for each coding's margin. `lengths` are each class's shortest and longest protein."""

    settings: Settings
    machines: dict[str, Radial | Linear]
    jury: tuple[str, ...]
    combiner: np.ndarray
    lengths: np.ndarray

    def combine(self, outputs: Mapping[str, np.ndarray]) -> np.ndarray:
        margins = (Ballot(self.settings, name).margins(each) for name, each in outputs.items())
        return sum((weight * each for weight, each in zip(self.combiner, margins, strict=True)), np.zeros(1))

    def outputs(self, X: Mapping[str, Matrix]) -> dict[str, np.ndarray]:
        return {name: machine.outputs(X[name]) for name, machine in self.machines.items()}

    def rivals(self, outputs: Mapping[str, np.ndarray], readout: np.ndarray) -> dict[str, np.ndarray]:
        """The predictions of each coding and of the jury, where there is more than one coding."""
        if len(outputs) == 1:
            return {}
        votes = {name: Ballot(self.settings, name).votes(each) for name, each in outputs.items()}
        votes[JURY] = np.mean([votes[name] for name in self.jury], axis=0)
        if self.settings.classes:
            return {name: np.array(self.settings.classes)[each.argmax(axis=1)] for name, each in votes.items()}
        return {name: task_of(self.settings).scores(each, np.zeros(0), readout)[:, 0] for name, each in votes.items()}

    @cached_property
    def is_unknown(self) -> np.ndarray:
        """For each class, whether it stands for every fold that has none."""
        return np.array([self.settings.task == "fold" and name in NOT_FOLDS for name in self.settings.classes])

    @cached_property
    def is_shuffled(self) -> np.ndarray:
        return self.is_unknown & (np.array(self.settings.classes) == SHUFFLED)

    def scores(self, margins: np.ndarray, lengths: np.ndarray, readout: np.ndarray) -> np.ndarray:
        settings = self.settings
        if not settings.classes:
            return task_of(settings).scores(margins, lengths, readout)
        logits = readout[0] * margins + readout[1]
        scores = softmax(np.where(self.is_shuffled, -np.inf, logits))
        if self.is_shuffled.any():
            # Its own SVM alone decides: ESM-2 can see a fold in nonsense, more strongly than it sees the nonsense.
            chance = (1 + np.tanh(logits[:, self.is_shuffled] / 2)) / 2
            scores = np.where(self.is_shuffled, chance, (1 - chance) * scores)
        if self.is_unknown.any():
            # The folds were learned from single domains, which say nothing of a chain far from their lengths.
            excess = np.maximum(lengths[:, None] / self.lengths[1], self.lengths[0] / lengths[:, None]) / LENGTH_MARGIN
            doubt = scores * np.where(excess > 1, 1 - 0.5 / excess, 0)
            scores -= doubt
            scores[:, self.is_unknown.argmax()] += doubt.sum(axis=1)
        return scores


@dataclass(frozen=True, eq=False)
class ProteinPredictor:
    """`structure` predicts the secondary structure that some codings count."""

    settings: Settings
    stages: Panel
    structure: Predictor | None
    readout: np.ndarray
    trained_on: dict[str, Any]

    def coding_outputs(self, protein: Protein, embeddings: Embeddings) -> dict[str, np.ndarray]:
        codings = self.settings.codings
        return self.stages.outputs(code_proteins([read_sources(protein, codings, self.structure, embeddings)], codings))

    def outputs(self, protein: Protein, embeddings: Embeddings, threads: int) -> np.ndarray:
        return self.stages.combine(self.coding_outputs(protein, embeddings))

    def codes(self, protein: Protein) -> np.ndarray:
        return np.array([len(protein)])

    def scores(self, protein: Protein, outputs: np.ndarray) -> np.ndarray:
        return self.stages.scores(outputs, self.codes(protein), self.readout)
