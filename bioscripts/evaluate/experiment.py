"""A dataset encoded for a task, ready to train on or to cross-validate."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..datasets.dataset import Dataset
from ..errors import CabinsError
from ..features.codings import Coding
from ..models.model import load_model
from ..models.storage import AnyPredictor
from ..svm.plan import Pair, Search, best_pair
from ..svm.progress import counted
from ..svm.resources import Resources
from ..tasks.folds import assign_folds
from ..tasks.kinds import rows_of
from ..tasks.panel import ProteinPredictor, code_proteins, read_sources
from ..tasks.predictor import Predictor
from ..tasks.residues import Chains, Residues
from ..tasks.settings import Settings
from .held_out import HeldOut, keep_training_sequences
from .setup import has_labels

if TYPE_CHECKING:
    from ..tasks.training import Trainer

__all__ = ["Experiment", "Merits", "Tuning", "encode"]

DEFAULT_FOLDS = 5
SPLITS = {"random": "over random chains", "related": "with related chains kept together"}

Merits = dict[Pair, float]


def _structure_predictor(settings: Settings) -> Predictor | None:
    """For the codings that count secondary structure. It needs no download."""
    if all(Coding.named(name).source != "ss" for name in settings.codings):
        return None
    predictor = load_model("sequence", ["ss"]).predictor("ss")
    assert isinstance(predictor, Predictor)
    return predictor


def encode(dataset: Dataset, settings: Settings, resources: Resources) -> "Experiment":
    rows = rows_of(dataset.proteins, settings)
    if not settings.per_protein:
        return Experiment(dataset, settings, rows.encode(settings.encoding, resources))
    embeddings, structure = rows.embeddings(resources), _structure_predictor(settings)
    sources = embeddings.map(lambda each: read_sources(each, settings.codings, structure, embeddings), dataset.proteins)
    shown = counted(sources, lambda _: 1, len(dataset.proteins), "proteins")
    return Experiment(dataset, settings, code_proteins(list(shown), settings.codings))


@dataclass(frozen=True, eq=False)
class Experiment:
    """`X` has a row for each residue or, for a per-protein task, is a matrix for each coding."""

    dataset: Dataset
    settings: Settings
    X: Any

    def _trainer(self, resources: Resources) -> "Trainer":
        from ..tasks.training import Trainer  # the solver is slow to import, and encoding does not need it

        return Trainer(Residues(self.dataset.proteins), self.X, self.settings, resources)

    def train(self, resources: Resources) -> dict[str, AnyPredictor]:
        """The task, and its companions."""
        from ..tasks.panel_training import train_panel

        dataset, settings = self.dataset, self.settings
        predictors: dict[str, AnyPredictor] = {}
        if settings.per_protein:
            panel, readout = train_panel(Chains(dataset.proteins), self.X, settings, resources)
            size = {"proteins": len(dataset.proteins)}
            predictors[settings.task] = ProteinPredictor(settings, panel, _structure_predictor(settings), readout, size)
        else:
            predictors |= self._trainer(resources).train()
        origin = {
            "dataset": dataset.name,
            "checksum": keep_training_sequences(dataset),
            "unrelated_to": dataset.unrelated_to,
        }
        return {task: replace(each, trained_on=origin | each.trained_on) for task, each in predictors.items()}

    def cross_validate(self, fold_count: int | None, resources: Resources) -> HeldOut:
        from ..tasks.panel_training import cross_validate_panel

        folds = self._folds(fold_count)
        if self.settings.per_protein:
            scores, rivals = cross_validate_panel(
                Chains(self.dataset.proteins), self.X, folds, self.settings, resources
            )
        else:
            trainer = self._trainer(resources)
            scores, rivals = trainer.cross_validate(folds, range(folds.max() + 1)), trainer.baselines(folds)
        return self._held_out(folds, scores, f"{self.settings.method} settings", rivals)

    def search(
        self, search: Search, fold_count: int | None, resources: Resources, share: slice = slice(None)
    ) -> list[Merits]:
        """The merits of C and gamma within the training chains of each fold, then within all.

        `share` picks a part of the work. The merits of all the parts together are those of the whole.
        """
        from ..tasks.tuning import run_search

        if self.settings.per_protein:
            raise CabinsError(f"{self.settings.task} already chooses C and gamma inside each fold. Use 'cabins cv'.")
        return run_search(search, self._trainer(resources), self._folds(fold_count), share)

    def test_choices(self, merits: list[Merits], kind: str, resources: Resources) -> "Tuning":
        """Each fold is tested with the C and gamma that its training chains chose."""
        *inside_folds, overall = (dict(sorted(each.items())) for each in merits)
        folds, chosen = self._folds(len(inside_folds)), list(map(best_pair, inside_folds))
        scores: dict[int, np.ndarray] = {}
        for C, gamma in dict.fromkeys(chosen):
            tested = [fold for fold, pair in enumerate(chosen) if pair == (C, gamma)]
            experiment = replace(self, settings=self.settings.changed(C=C, gamma=gamma))
            scores |= experiment._trainer(resources).cross_validate(folds, tested)
        method = f"{self.settings.method} settings with C and gamma from a {kind} search inside each fold"
        return Tuning(self._held_out(folds, scores, method, {}), chosen, overall, best_pair(overall))

    def _folds(self, count: int | None) -> np.ndarray:
        settings, proteins = self.settings, self.dataset.proteins
        count = count or self.dataset.folds.get(settings.task, DEFAULT_FOLDS)
        strata = Chains(proteins).labels(settings.task) if settings.per_protein and settings.classes else None
        if settings.companions:  # or a fold might get none of the few chains that this task can score
            strata = np.array([has_labels(protein, settings.task) for protein in proteins])
        return assign_folds(proteins, count, settings.seed, strata)

    def _held_out(
        self, folds: np.ndarray, scores: dict[int, np.ndarray], method: str, baselines: dict[str, np.ndarray]
    ) -> HeldOut:
        chains = rows_of(self.dataset.proteins, self.settings).chains
        stacked = np.vstack([scores[fold] for fold in sorted(scores)])[
            np.argsort(np.argsort(folds[chains], kind="stable"))
        ]
        split = SPLITS.get(self.dataset.split, f"with each {self.dataset.split} kept together")
        # Chains that only a companion has labels for were trained on, but cannot be scored.
        kept = np.array([has_labels(protein, self.settings.task) for protein in self.dataset.proteins])
        dataset = replace(self.dataset, proteins=[self.dataset.proteins[at] for at in np.flatnonzero(kept)])
        rivals = {name: values[kept[chains]] for name, values in baselines.items()}
        protocol = f"{method}, {len(scores)}-fold cross-validation {split}"
        return HeldOut(dataset, self.settings, stacked[kept[chains]], protocol, folds[kept], rivals)


@dataclass(frozen=True, eq=False)
class Tuning:
    """`chosen` has each fold's C and gamma. `merits` and `best` come from the search on all chains."""

    held_out: HeldOut
    chosen: list[Pair]
    merits: Merits
    best: Pair
