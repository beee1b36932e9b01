"""A file of samples and an SVM's settings, made ready to train."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ..errors import CabinsError, InputError
from ..io.samples import read_samples
from ..svm import SVC, SVR, GeneticSearchCV, GridSearchCV, ReducedSVC
from ..svm.kernels import Matrix
from ..svm.plan import Search
from ..svm.search import parameter_names
from .model import pipeline_of
from .schema import Schema, learn_schema
from .validation import splitter

__all__ = ["Job", "prepare_job"]

log = logging.getLogger(__name__)

# Every second step of the grid in LIBSVM's guide, without its slowest corner.
GRID_COSTS = (2**-3, 2**-1, 2, 2**3, 2**5, 2**7, 2**9)
GRID_GAMMA_FACTORS = (2**-6, 2**-4, 2**-2, 1, 2**2, 2**4)  # times 1 / features
# Commands must end: unscaled features can stall any solver.
MOST_ITERATIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Job:
    schema: Schema
    pipeline: Pipeline
    X: Matrix
    y: np.ndarray
    rows: dict[str, Any]  # columns that tell users which row is which
    seed: int

    def search(self, search: Search, folds: int) -> Any:
        options = {
            "cv": splitter(folds, self.pipeline, self.seed),
            "scoring": "neg_mean_absolute_error" if self.schema.is_regression else "accuracy",
        }
        if search.kind == "genetic":
            return GeneticSearchCV(self.pipeline, generations=search.generations, random_state=self.seed, **options)
        factors = [1] if getattr(self.pipeline[-1], "kernel", "rbf") == "linear" else GRID_GAMMA_FACTORS
        values = (
            list(search.costs or GRID_COSTS),
            list(search.gammas or (factor / self.X.shape[1] for factor in factors)),
        )
        grid = dict(zip(parameter_names(self.pipeline), values, strict=True))
        return GridSearchCV(self.pipeline, grid, error_score="raise", **options)


def _estimator(is_regression: bool, seed: int, chosen: dict[str, Any]) -> Any:
    """Only the options that the user gave are in `chosen`. Defaults are LIBSVM's."""
    estimator: Any
    if "n_centres" in chosen and not is_regression:
        estimator, kind = ReducedSVC(random_state=seed), "--centres"
    elif is_regression:
        estimator, kind = SVR(max_iter=MOST_ITERATIONS), "regression"
    else:
        estimator, kind = SVC(max_iter=MOST_ITERATIONS, random_state=seed), "classification"
    if unknown := sorted(chosen.keys() - estimator.get_params().keys()):
        option = {"n_centres": "centres", "class_weight": "balance", "sampling": "balance"}.get(unknown[0], unknown[0])
        raise CabinsError(f"--{option.replace('_', '-')} does not go with {kind}. Leave it out.")
    return estimator.set_params(**{"gamma": "auto", **chosen})


def prepare_job(
    path: Path,
    *,
    label: str | None,
    ignore: Sequence[str],
    header: bool | None,
    regression: bool | None,
    match_case: bool | None,
    scale: bool,
    balance: str | None,
    seed: int,
    **parameters: Any,
) -> Job:
    """`parameters` are the estimator's; None leaves one at its default."""
    samples = read_samples(path, header)
    schema = learn_schema(samples, label, ignore, regression, match_case)
    rows, y = schema.labels(samples)
    if len(np.unique(y)) < 2:
        raise InputError(path, f"every row has the label {y[0]}. Add others, or choose another column with --label.")
    if len(rows) < len(samples.lines):
        log.warning("%s: %d rows have no label, and are left out.", path, len(samples.lines) - len(rows))
    parameters |= {"class_weight": "balanced"} if balance == "weights" else {"sampling": balance}
    estimator = _estimator(schema.is_regression, seed, {k: v for k, v in parameters.items() if v is not None})
    ids = schema.ids(samples)
    naming = {"line": samples.lines[rows], "id": None if ids is None else ids[rows]}
    return Job(schema, pipeline_of(estimator, scale), schema.matrix(samples)[rows], y, naming, seed)
