"""Tasks whose labels are named classes: disorder, fold, location and users' own."""

import re

import numpy as np

from ..protein import DISORDERED, NOT_FOLDS, ORDERED, UNKNOWN_FOLD
from .calibration import fit_logits, probabilities
from .residues import Residues, is_known
from .settings import Settings
from .task import signs

__all__ = ["Classes", "Disorder", "Fold", "Location"]

MOST_LISTED, TOP = 8, 5
SURE = 0.5
SCOP_CLASSES = {
    "a": "all alpha",
    "b": "all beta",
    "c": "alpha/beta",
    "d": "alpha+beta",
    "e": "multi-domain",
    "f": "membrane",
    "g": "small",
}


class Classes:
    """Each class against the rest; two classes need one SVM. Scores are the probabilities of the classes."""

    is_calibrated = True

    def __init__(self, settings: Settings) -> None:
        self.label, self.is_balanced, self.classes = settings.task, settings.balanced, np.array(settings.classes)

    def targets(self, residues: Residues, training: np.ndarray) -> np.ndarray:
        labels = residues.labels(self.label)[:, None]
        return signs(labels == self.classes[: 1 if len(self.classes) == 2 else None], is_known(labels))

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """The mean of each class's percentage right."""
        called = (np.hstack([outputs, -outputs]) if len(self.classes) == 2 else outputs).argmax(axis=1)
        labels = residues.labels(self.label)[rows]
        return 100 * float(
            np.mean([(self.classes[called][labels == name] == name).mean() for name in np.unique(labels)])
        )

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        assert outputs is not None
        return fit_logits(outputs, residues.labels(self.label)[rows], self.classes.tolist(), self.is_balanced)

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray:
        return probabilities(outputs, readout)

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        columns = {self.label: self.classes[scores.argmax(axis=1)], f"p_{self.label}": scores.max(axis=1)}
        names = [f"p_{self.label}_{'_'.join(name.split())}" for name in self.classes[: MOST_LISTED + 1]]
        if len(self.classes) == len(set(names)) <= MOST_LISTED:
            columns |= dict(zip(names, scores.T, strict=True))
        return columns


class Disorder(Classes):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.changed(classes=(DISORDERED, ORDERED)))

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        return {"p_disorder": scores[:, 0]}


class Location(Classes):
    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        columns = super().decode(scores, codes)
        if {"Nucleus", "Mitochondrion"} <= set(self.classes):  # a bacterial protein would be given one of these too
            columns["location_note"] = np.full(len(scores), "for eukaryotes only")
        return columns


class Fold(Classes):
    """If some training proteins are labelled ``unknown``, so is any protein whose best fold is less likely than not."""

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        is_fold = ~np.isin(self.classes, NOT_FOLDS)
        folds, chances = self.classes[is_fold], scores[:, is_fold]
        top = np.argsort(-chances, axis=1, kind="stable")[:, :TOP]
        best = chances.max(axis=1)
        called = np.where(is_fold.all() | (best >= SURE), folds[top[:, 0]], UNKNOWN_FOLD)
        return {
            "fold": called,
            "p_fold": best,
            "fold_class": np.array(
                [SCOP_CLASSES[name[0]] if re.fullmatch(r"[a-g]\.\d+", name) else "" for name in called]
            ),
            "fold_top5": np.array(
                [
                    "; ".join(f"{folds[at]} {row[at]:.3f}" for at in order)
                    for row, order in zip(chances, top, strict=True)
                ]
            ),
        }
