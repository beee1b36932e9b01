"""A model as the files that ``svm-predict`` and ``svm-scale -r`` read."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import CabinsError
from ..io.files import write_text
from ..svm import SVC, SVR
from ..svm.kernels import dense
from .model import TableModel
from .schema import Schema

__all__ = ["check_exportable", "export_libsvm"]

log = logging.getLogger(__name__)


def check_exportable(schema: Schema, estimator: Any) -> None:
    if not isinstance(estimator, SVC | SVR) or getattr(estimator, "multi_class", "ovo") != "ovo":
        raise CabinsError("LIBSVM reads only exact one-against-one models. Leave out --centres and --multi-class.")
    if schema.indices and schema.indices[0] == 0:
        raise CabinsError("svm-scale counts features from 1, and the training file has an index 0. Add 1 to each.")


def _numbers(values: Any) -> str:
    return " ".join(f"{value:.17g}" for value in np.ravel(values))


def export_libsvm(model: TableModel, prefix: Path) -> None:
    """Write ``<prefix>.model`` and ``<prefix>.range``, for a model that has just been trained."""
    scaler, estimator = model.pipeline
    kernel, vectors = estimator.machine_.kernel, sparse.csr_matrix(estimator.support_vectors_)
    header = {
        "svm_type": "c_svc" if isinstance(estimator, SVC) else "epsilon_svr",
        "kernel_type": {"poly": "polynomial"}.get(kernel.name, kernel.name),
        **{"degree": kernel.degree, "gamma": repr(kernel.gamma), "coef0": repr(kernel.coef0)},
        "nr_class": len(getattr(estimator, "classes_", "ab")),
        "total_sv": vectors.shape[0],
    }
    # With two classes our output is positive for the second, and LIBSVM's for the first.
    sign = -1 if isinstance(estimator, SVC) and len(estimator.classes_) == 2 else 1
    header["rho"] = _numbers(-sign * estimator.intercept_)
    if isinstance(estimator, SVC):
        header["label"] = _numbers(_whole_labels(estimator.classes_))
        if hasattr(estimator, "sigmoids_"):
            slope, offset = estimator.sigmoids_.T
            header |= {"probA": _numbers(-slope), "probB": _numbers(-sign * offset)}
        header["nr_sv"] = _numbers(estimator.n_support_)
    lines = [f"{key} {value}" for key, value in header.items()] + ["SV"]
    for row, coef in enumerate(sign * dense(estimator.dual_coef_).T):
        span = slice(*vectors.indptr[row : row + 2])
        features = (
            f"{index + 1}:{value:.17g}" for index, value in zip(vectors.indices[span], vectors.data[span], strict=True)
        )
        lines.append(" ".join([_numbers(coef), *features]))
    ranges = [
        f"{at + 1} {_numbers([scaler.low_[at], scaler.high_[at]])}" for at in np.flatnonzero(scaler.low_ < scaler.high_)
    ]
    write_text(prefix.with_name(f"{prefix.name}.model"), "\n".join([*lines, ""]))
    write_text(prefix.with_name(f"{prefix.name}.range"), "\n".join(["x", "-1 1", *ranges, ""]))


def _whole_labels(classes: np.ndarray) -> np.ndarray:
    if classes.dtype.kind == "i" and np.abs(classes).max() < 2**31:
        return classes
    log.info("LIBSVM's labels are numbers: %s.", ", ".join(f"{at} is {name}" for at, name in enumerate(classes, 1)))
    return np.arange(1, len(classes) + 1)
