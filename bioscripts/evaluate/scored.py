"""The residues or proteins that count in an evaluation, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tasks.kinds import rows_of, task_of
from ..tasks.residues import is_known
from .bootstrap import Bootstrap, Figure
from .held_out import HeldOut

__all__ = ["Evaluation", "Scored", "Table"]


@dataclass(frozen=True)
class Table:
    """`chart` is a kind of plot, then the columns that it shows. A table that is only for a plot is not printed."""

    name: str
    title: str
    rows: list[dict[str, Any]]
    chart: Sequence[str] = ()
    is_printed: bool = True
    has_units: bool = False  # whether its errors are on a user's own scale, and need significant digits


@dataclass(frozen=True)
class Evaluation:
    """`subsets` holds the main figures again for named parts of the dataset."""

    figures: dict[str, Figure]
    tables: list[Table]
    subsets: dict[str, dict[str, Figure]]


class Scored:
    """The labelled rows of a held-out run, with their predictions."""

    def __init__(self, held_out: HeldOut, columns: dict[str, np.ndarray]) -> None:
        dataset, settings = held_out.dataset, held_out.settings
        self.held_out, self.residues, self.task = held_out, rows_of(dataset.proteins, settings), task_of(settings)
        self.rows = np.flatnonzero(is_known(self.residues.labels(self.task.label)))
        self.predicted = {name: values[self.rows] for name, values in columns.items()}
        self.scores, self.codes = held_out.scores[self.rows], self.residues.codes[self.rows]
        self.chains = self.residues.chains[self.rows]
        self.bootstrap = Bootstrap(self.chains, settings.seed)
        members = {name: set(ids) for name, ids in dataset.subsets.get(settings.task, {}).items()}
        self.subsets = {
            name: np.array([each.id in ids for each in dataset.proteins])[self.chains] for name, ids in members.items()
        }

    def observed(self, label: str) -> np.ndarray:
        return self.residues.labels(label)[self.rows]
