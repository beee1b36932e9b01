"""Scores for proteins that a model did not train on: by cross-validation, or from a finished model."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.labels import class_key
from ..errors import CabinsError
from ..io.cache import cache_folder, digest
from ..io.delimited import is_number
from ..io.files import write_text
from ..models.model import Model
from ..models.storage import AnyPredictor
from ..protein import RESIDUE_TASKS, SS8, Protein
from ..svm.progress import counted
from ..svm.resources import Resources
from ..tasks.kinds import rows_of, task_of
from ..tasks.panel import ProteinPredictor
from ..tasks.residues import is_known
from ..tasks.settings import Settings

__all__ = ["HeldOut", "apply_model", "keep_training_sequences"]

log = logging.getLogger(__name__)

UNRELATED = "chains unrelated to the training set"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`scores` has a row for each residue, or each protein; `folds`, after cross-validation, one for each protein."""

    dataset: Dataset
    settings: Settings
    scores: np.ndarray
    protocol: str
    folds: np.ndarray | None = None
    baselines: dict[str, np.ndarray] = field(default_factory=dict)  # other methods' predictions
    related: int | None = None  # how many chains have a relative in the training set, if that was looked up

    def decode(self) -> dict[str, np.ndarray]:
        return task_of(self.settings).decode(self.scores, rows_of(self.dataset.proteins, self.settings).codes)


def keep_training_sequences(dataset: Dataset) -> str:
    """Keep them in the cache, for ``evaluate``, and return their checksum. A shared model gives away only that."""
    text = "\n".join(sorted({protein.sequence for protein in dataset.proteins}))
    with suppress(OSError):  # a cache that cannot be written is no reason to lose the model
        write_text(cache_folder() / "trained-on" / digest(text), text)
    return digest(text)


def _training_sequences(predictor: AnyPredictor) -> list[str]:
    kept = {path.name: path for path in (cache_folder() / "trained-on").glob("*")}
    return path.read_text().split() if (path := kept.get(predictor.trained_on.get("checksum", ""))) else []


def _in_models_terms(dataset: Dataset, settings: Settings) -> Dataset:
    """With the model's spelling of each class; or with numbers, where only two values made them look like classes."""
    task, classes = settings.task, {class_key(name): name for name in settings.classes}

    def converted(label: str | float) -> str | float:
        if classes:
            text = label if isinstance(label, str) else "" if np.isnan(label) else f"{label:.15g}"
            return classes.get(class_key(text), text)
        return float(label) if is_number(str(label)) else np.nan

    def relabelled(protein: Protein) -> Protein:
        if task in protein.traits:
            return replace(protein, traits={task: converted(protein.traits[task])})
        return replace(protein, labels={task: np.array(list(map(converted, protein.labels[task].tolist())))})

    return dataset if task in RESIDUE_TASKS else replace(dataset, proteins=list(map(relabelled, dataset.proteins)))


def _check_fit(model: Model, predictor: AnyPredictor, dataset: Dataset) -> None:
    settings, task = predictor.settings, task_of(predictor.settings)
    for protein in dataset.proteins:
        if problem := settings.encoding.objection(protein):
            raise CabinsError(f"Model {model.name}: {problem}")
    labels = rows_of(dataset.proteins, settings).labels(task.label)
    known = labels[is_known(labels)]
    if not len(known) or (settings.classes and not np.isin(known, settings.classes).any()):
        wanted = ", ".join(settings.classes[:5]) or "numbers"
        table = "proteins.tsv" if settings.per_protein else "residues.tsv"
        raise CabinsError(f"The dataset {dataset.name} has none of the labels of {model.name}: {wanted}, in {table}.")
    if settings.classes and settings.task != "fold" and len(foreign := np.setdiff1d(known, settings.classes)):
        log.warning("%s has no class %s, so those rows count as wrong.", model.name, ", ".join(foreign[:5]))


def apply_model(
    model: Model, dataset: Dataset, task: str, resources: Resources, training: Sequence[Protein] = ()
) -> HeldOut:
    """`training` is what the model learned from. Without it, the cache may know."""
    predictor = model.predictor(task)
    dataset = _in_models_terms(dataset, predictor.settings)
    settings, proteins = predictor.settings, dataset.proteins
    _check_fit(model, predictor, dataset)
    embeddings = rows_of(proteins, settings).embeddings(resources)

    def score(protein: Protein) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        if not isinstance(predictor, ProteinPredictor):
            return predictor.scores(protein, predictor.outputs(protein, embeddings, 1)), {}
        panel, outputs = predictor.stages, predictor.coding_outputs(protein, embeddings)
        return predictor.scores(protein, panel.combine(outputs)), panel.rivals(outputs, predictor.readout)

    parts, others = zip(*counted(embeddings.map(score, proteins), lambda _: 1, len(proteins), "proteins"), strict=True)
    scores, rivals = np.vstack(parts), {name: np.concatenate([each[name] for each in others]) for name in others[0]}
    protocol = f"model {model.name}, trained on {predictor.trained_on['dataset']}"
    if task == "ss" and scores.shape[1] != len(SS8) and settings.rule != dataset.ss_rule:
        protocol += f" under another rule ({settings.rule})"
    held_out = HeldOut(dataset, settings.changed(rule=dataset.ss_rule), scores, protocol, None, rivals)
    if dataset.name in predictor.trained_on.get("unrelated_to", ()) and dataset.split != "related" and not training:
        return held_out
    return _with_relatives(held_out, [protein.sequence for protein in training] or _training_sequences(predictor))


def _with_relatives(held_out: HeldOut, training: Sequence[str]) -> HeldOut:
    from ..io.relatives import have_relatives  # slow to import

    dataset, task = held_out.dataset, held_out.settings.task
    if not training:
        remark = (
            "relatives of its training chains were not looked for (see --training-set), so the figures may be too high"
        )
        return replace(held_out, protocol=f"{held_out.protocol}; {remark}")
    is_related = have_relatives([protein.sequence for protein in dataset.proteins], training)
    remark = f"{sum(is_related)} of {len(is_related)} test chains are related to its training set"
    if any(is_related):
        remark += ", so the figures may be too high"
        unrelated = [protein.id for protein, has_one in zip(dataset.proteins, is_related, strict=True) if not has_one]
        dataset = replace(
            dataset, subsets={task: {**dataset.subsets.get(task, {}), **({UNRELATED: unrelated} if unrelated else {})}}
        )
    return replace(held_out, dataset=dataset, protocol=f"{held_out.protocol}; {remark}", related=sum(is_related))
