"""A trained SVM with all that it needs to read new files. Its file holds arrays and JSON."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from ..io.archive import open_archive, write_archive
from ..svm import SVC, SVR, ReducedSVC
from ..svm.kernels import Kernel, KernelMachine, Matrix
from .scaling import RangeScaler
from .schema import Schema

__all__ = ["TableModel", "answers", "load_table_model", "pipeline_of", "save_table_model"]

FORMAT_VERSION = 1
ESTIMATORS = {kind.__name__: kind for kind in (SVC, SVR, ReducedSVC)}
SCALER_ARRAYS, ESTIMATOR_ARRAYS = ("fill_", "low_", "high_"), ("classes_", "sigmoids_")
OF_THIS_MACHINE = {"n_jobs": None, "memory_mb": None}


@dataclass(frozen=True, eq=False)
class TableModel:
    schema: Schema
    pipeline: Pipeline


def pipeline_of(estimator: Any, scale: bool = True) -> Pipeline:
    return Pipeline([("scaler", RangeScaler(scale)), ("svm", estimator)])


def answers(fit: Any, X: Matrix) -> tuple[np.ndarray, np.ndarray | None]:
    """Predictions, and probabilities if there are any. The prediction is then the most probable class."""
    if not hasattr(fit, "predict_proba"):
        return fit.predict(X), None
    probabilities = fit.predict_proba(X)
    return fit.classes_[probabilities.argmax(axis=1)], probabilities


def _packed(name: str, matrix: Matrix) -> dict[str, np.ndarray]:
    if not sparse.issparse(matrix):
        return {name: matrix}
    return {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")}


def _unpacked(name: str, arrays: Any) -> Matrix:
    if name in arrays:
        return arrays[name]
    data, indices, starts, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = sparse.csr_matrix((data, indices, starts), tuple(shape))
    matrix.check_format()  # compiled code would follow a bad index out of bounds
    return matrix


def save_table_model(model: TableModel, path: Path) -> None:
    scaler, estimator = model.pipeline
    machine = estimator.machine_
    arrays = {
        **{name: getattr(scaler, name) for name in SCALER_ARRAYS},
        **{name: getattr(estimator, name) for name in ESTIMATOR_ARRAYS if hasattr(estimator, name)},
        **_packed("centres", machine.centres),
        **_packed("coef", machine.coef),
        "intercept": machine.intercept,
    }
    description = {
        "schema": asdict(model.schema),
        "estimator": type(estimator).__name__,
        "parameters": estimator.get_params() | OF_THIS_MACHINE,
        "kernel": asdict(machine.kernel),
    }
    write_archive(path, "svm", FORMAT_VERSION, description, arrays)


def load_table_model(path: Path) -> TableModel:
    with open_archive(path, "svm", FORMAT_VERSION) as (description, arrays):
        pipeline = pipeline_of(ESTIMATORS[description["estimator"]](**description["parameters"]))
        scaler, estimator = pipeline
        vars(scaler).update({name: arrays[name] for name in SCALER_ARRAYS})
        vars(estimator).update({name: arrays[name] for name in ESTIMATOR_ARRAYS if name in arrays})
        centres, coef = _unpacked("centres", arrays), _unpacked("coef", arrays)
        estimator.machine_ = KernelMachine(Kernel(**description["kernel"]), centres, coef, arrays["intercept"])
        estimator.n_features_in_ = centres.shape[1]
        # Arrays that do not fit together must fail now, not give nonsense later.
        answers(pipeline, scaler.fill_[None])
        return TableModel(Schema(**description["schema"]), pipeline)
