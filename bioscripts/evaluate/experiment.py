"""A dataset encoded for a task, ready to train on or to cross-validate."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..datasets.dataset import Dataset
from ..errors import CabinsError
from ..svm.plan import Pair, Search, best_pair
from ..svm.resources import Resources
from ..tasks.folds import assign_folds
from ..tasks.predictor import Predictor
from ..tasks.residues import Residues
from ..tasks.settings import Settings
from .held_out import HeldOut

if TYPE_CHECKING:
    from ..tasks.training import Trainer

__all__ = ["Experiment", "Tuning", "encode_dataset"]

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
        return Trainer(Residues(self.dataset.proteins), self.X, self.settings, resources)

    def train(self, resources: Resources) -> Predictor:
        return self._trainer(resources).train(self.dataset.name)

    def cross_validate(self, fold_count: int | None, resources: Resources) -> HeldOut:
        folds, trainer = self._folds(fold_count), self._trainer(resources)
        scores = trainer.cross_validate(folds, range(folds.max() + 1))
        return self._held_out(folds, scores, f"{self.settings.method} settings", trainer.baselines(folds))

    def tune(self, search: Search, fold_count: int | None, resources: Resources) -> "Tuning":
        """Each fold is tested with the C and gamma that its training chains chose."""
        from ..tasks.tuning import run_search

        folds = self._folds(fold_count)
        *inside_folds, overall = run_search(search, self._trainer(resources), folds)
        chosen = [best_pair(merits) for merits in inside_folds]
        scores: dict[int, np.ndarray] = {}
        for C, gamma in dict.fromkeys(chosen):
            tested = [fold for fold, pair in enumerate(chosen) if pair == (C, gamma)]
            experiment = replace(self, settings=self.settings.changed(C=C, gamma=gamma))
            scores |= experiment._trainer(resources).cross_validate(folds, tested)
        method = f"{self.settings.method} settings with C and gamma from a {search.kind} search inside each fold"
        return Tuning(self._held_out(folds, scores, method, {}), chosen, overall, best_pair(overall))

    def _folds(self, count: int | None) -> np.ndarray:
        count = count or self.dataset.folds.get(self.settings.task, DEFAULT_FOLDS)
        return assign_folds(self.dataset.proteins, count, self.settings.seed)

    def _held_out(
        self, folds: np.ndarray, scores: dict[int, np.ndarray], method: str, baselines: dict[str, np.ndarray]
    ) -> HeldOut:
        by_fold = np.argsort(folds[Residues(self.dataset.proteins).chains], kind="stable")
        stacked = np.vstack([scores[fold] for fold in sorted(scores)])[np.argsort(by_fold)]
        protocol = f"{method}, {len(scores)}-fold cross-validation over random chains"
        return HeldOut(self.dataset, self.settings, stacked, protocol, folds, baselines)


@dataclass(frozen=True, eq=False)
class Tuning:
    """`chosen` has each fold's C and gamma. `merits` and `best` come from the search on all chains."""

    held_out: HeldOut
    chosen: list[Pair]
    merits: dict[Pair, float]
    best: Pair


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
