"""The residues that count in an evaluation, and what comes of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tasks.predictor import TASKS
from ..tasks.residues import Residues, is_known
from .bootstrap import Bootstrap, Figure
from .held_out import HeldOut

__all__ = ["Evaluation", "Scored", "Table"]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class Evaluation:
    """`subsets` holds the main figures again for named parts of the dataset."""

    figures: dict[str, Figure]
    tables: list[Table]
    subsets: dict[str, dict[str, Figure]]


class Scored:
    """The labelled residues of a held-out run, with their predictions."""

    def __init__(self, held_out: HeldOut, columns: dict[str, np.ndarray]) -> None:
        self.held_out, self.residues = held_out, Residues(held_out.dataset.proteins)
        self.rows = np.flatnonzero(is_known(self.residues.labels(TASKS[held_out.settings.task].label)))
        self.predicted = {name: values[self.rows] for name, values in columns.items()}
        self.scores, self.codes = held_out.scores[self.rows], self.residues.codes[self.rows]
        self.chains = self.residues.chains[self.rows]
        self.bootstrap = Bootstrap(self.chains, held_out.settings.seed)

    def observed(self, label: str) -> np.ndarray:
        return self.residues.labels(label)[self.rows]
