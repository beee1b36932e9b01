"""A dataset encoded for a task, ready to train on or to cross-validate."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..datasets.dataset import Dataset
from ..errors import CabinsError
from ..svm.resources import Resources
from ..tasks.folds import assign_folds
from ..tasks.predictor import Predictor
from ..tasks.residues import Residues
from ..tasks.settings import Settings
from .held_out import HeldOut

if TYPE_CHECKING:
    from ..tasks.training import Trainer

__all__ = ["Experiment", "encode_dataset"]

log = logging.getLogger(__name__)

DEFAULT_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Experiment:
    dataset: Dataset
    settings: Settings
    X: np.ndarray

    def _trainer(self, resources: Resources) -> "Trainer":
        from ..tasks.training import Trainer  # the solver is slow to import, and encoding does not need it

        if self.dataset.test_only:
            raise CabinsError(f"The dataset {self.dataset.name} is for testing only. Use 'cabins evaluate'.")
        log.info(
            "%s, %s: %d chains, %d residues",
            self.dataset.name,
            self.settings.task,
            len(self.dataset.proteins),
            len(self.X),
        )
        return Trainer(Residues(self.dataset.proteins), self.X, self.settings, resources)

    def train(self, resources: Resources) -> Predictor:
        return self._trainer(resources).train(self.dataset.name)

    def cross_validate(self, fold_count: int | None, resources: Resources) -> HeldOut:
        count = fold_count or self.dataset.folds.get(self.settings.task, DEFAULT_FOLDS)
        folds = assign_folds(self.dataset.proteins, count, self.settings.seed)
        scores = self._trainer(resources).cross_validate(folds)
        protocol = f"{self.settings.method} settings, {count}-fold cross-validation over random chains"
        return HeldOut(self.dataset, self.settings, scores, protocol, folds)


def encode_dataset(dataset: Dataset, settings: Settings, source: str | None) -> Experiment:
    """With no `source`, features come from the profiles if there are any, else from the sequences."""
    kinds = [protein.profile.kind for protein in dataset.proteins if protein.profile]
    source = source or ("profile" if kinds else "sequence")
    kind = max(sorted(set(kinds)), key=kinds.count) if kinds and source == "profile" else None
    settings = settings.changed(source=source, profile_kind=kind, rule=dataset.ss_rule)
    for protein in dataset.proteins:
        if problem := settings.encoding.objection(protein):
            hint = "" if protein.profile else " For that, pass '--features sequence'."
            raise CabinsError(f"Dataset {dataset.name}: {problem}{hint}")
    return Experiment(dataset, settings, Residues(dataset.proteins).encode(settings.encoding))
