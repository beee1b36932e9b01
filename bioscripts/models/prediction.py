"""Predicting proteins with models, as a stream of results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import CabinsError
from ..io.fasta import OnSkip
from ..protein import Protein
from ..svm.kernels import spans
from ..svm.resources import run_parallel
from .model import SHIPPED, Model, load_model

__all__ = ["Prediction", "load_models", "pair_with_models", "predict_all"]

PROTEINS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Prediction:
    protein: Protein
    model: str
    columns: dict[str, np.ndarray]


def load_models(names: Sequence[str | Path], tasks: Sequence[str], proteins: Sequence[Protein]) -> list[Model]:
    """The named models, or the shipped ones that these proteins need, cut down to `tasks` if any are given."""
    needed = {"profile" if protein.profile else "sequence" for protein in proteins}
    models = [load_model(name) for name in names or [name for name in SHIPPED if name in needed]]
    if not tasks:
        return models
    return [replace(model, predictors={task: model.predictor(task) for task in tasks}) for model in models]


def pair_with_models(
    proteins: Sequence[Protein], models: Sequence[Model], on_skip: OnSkip
) -> list[tuple[Protein, Model]]:
    """Each protein goes to the first model that takes it."""
    pairs = []
    for protein in proteins:
        if model := next((model for model in models if not model.objection(protein)), None):
            pairs.append((protein, model))
        else:
            hint = "" if protein.profile else " For that, pass '--model sequence'."
            on_skip(CabinsError(f"Model {models[0].name}: {models[0].objection(protein)}{hint}"))
    return pairs


def predict_all(pairs: Sequence[tuple[Protein, Model]], threads: int) -> Iterator[Prediction]:
    def predict_one(pair: tuple[Protein, Model]) -> Prediction:
        protein, model = pair
        columns: dict[str, np.ndarray] = {}
        for predictor in model.predictors.values():
            columns |= predictor.predict(protein, threads)
        return Prediction(protein, model.name, columns)

    for span in spans(len(pairs), PROTEINS_AT_ONCE):
        yield from run_parallel(predict_one, pairs[span], threads)
