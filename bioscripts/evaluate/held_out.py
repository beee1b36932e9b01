"""Scores for proteins that a model did not train on: by cross-validation, or from a finished model."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..datasets.dataset import Dataset
from ..errors import CabinsError
from ..models.model import Model
from ..protein import SS8
from ..svm.resources import Resources, run_parallel
from ..tasks.predictor import TASKS
from ..tasks.residues import Residues, is_known
from ..tasks.settings import Settings

__all__ = ["HeldOut", "apply_model", "labelled_part"]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`scores` has a row for each residue of the dataset; `folds`, after cross-validation, one for each protein."""

    dataset: Dataset
    settings: Settings
    scores: np.ndarray
    protocol: str
    folds: np.ndarray | None = None
    baselines: dict[str, np.ndarray] = field(default_factory=dict)  # other methods' predictions

    def decode(self) -> dict[str, np.ndarray]:
        return TASKS[self.settings.task].decode(self.scores, Residues(self.dataset.proteins).codes, self.settings)


def labelled_part(dataset: Dataset, task: str, rule: str | None = None) -> Dataset:
    """The proteins that have labels for a task, with three states by `rule` if one is given."""
    label = TASKS[task].label
    proteins = [each for each in dataset.proteins if label in each.labels and is_known(each.labels[label]).any()]
    if not proteins:
        columns = {"ss": "ss3 or ss8", "asa": "rsa or asa"}[task]
        raise CabinsError(f"The dataset {dataset.name} has no labels for {task}. They go in a column {columns}.")
    part = replace(dataset, proteins=proteins)
    if task != "ss" or rule in (None, dataset.ss_rule):
        return part
    residues = Residues(proteins)
    if (is_known(residues.labels("ss3")) & ~is_known(residues.labels("ss8"))).any():
        raise CabinsError(f"The dataset {dataset.name} lacks eight states, so its rule stays '{dataset.ss_rule}'.")
    return part.with_rule(str(rule))


def apply_model(model: Model, dataset: Dataset, task: str, resources: Resources) -> HeldOut:
    predictor = model.predictor(task)
    for protein in dataset.proteins:
        if problem := predictor.settings.encoding.objection(protein):
            raise CabinsError(f"Model {model.name}: {problem}")
    scores = np.vstack(run_parallel(predictor.scores, dataset.proteins, resources.thread_count()))
    settings = predictor.settings
    protocol = f"model {model.name}, trained on {predictor.trained_on['dataset']}"
    if task == "ss" and scores.shape[1] != len(SS8) and settings.rule != dataset.ss_rule:
        protocol += f" under another rule ({settings.rule})"
    if dataset.name not in predictor.trained_on.get("unrelated_to", ()):
        protocol += "; relatives of its training chains were not removed, so the figures may be too high"
    return HeldOut(dataset, settings.changed(rule=dataset.ss_rule), scores, protocol)
