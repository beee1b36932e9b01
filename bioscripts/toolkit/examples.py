"""Four worked examples, each a table beside published figures."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize

from ..datasets.download import fetch_one
from ..io.programs import run_program
from ..io.samples import read_samples
from ..svm import SVC, GridSearchCV, cross_val_predict
from .schema import learn_schema
from .validation import Outcome, cross_validate

__all__ = ["EXAMPLES", "Example"]


@dataclass(frozen=True)
class Example:
    """Rows of a table, a note on the protocol, and whatever can be plotted."""

    title: str
    rows: list[dict[str, Any]]
    note: str
    outcome: Outcome | None = None
    search: Any = None
    boundary: dict[str, Any] = field(default_factory=dict)


def _labelled(path: Path, ignore: tuple[str, ...] = ()) -> tuple[np.ndarray, np.ndarray]:
    samples = read_samples(path)
    schema = learn_schema(samples, None, ignore, is_regression=False)
    return schema.matrix(samples), schema.labels(samples)[1]


def _row(protocol: str, is_right: Any, published: str = "") -> dict[str, Any]:
    return {"protocol": protocol, "accuracy": 100 * float(np.mean(is_right)), "published": published}


def breast_cancer(seed: int) -> Example:
    X, y = _labelled(fetch_one("breast-cancer"), ignore=("1",))
    complete = ~np.isnan(X).any(axis=1)
    X, y = X[complete], y[complete]
    folds = StratifiedKFold(3, shuffle=True, random_state=seed)
    grid = {"C": [0.1, 1, 10, 100, 1000], "gamma": [0.0002, 0.002, 0.02, 0.2, 2, 10]}
    search = GridSearchCV(SVC(), grid, cv=folds)
    nested, early = cross_validate(search, X, y, 3, seed), GridSearchCV(SVC(), grid, cv=folds).fit(X[:400], y[:400])
    best = ", ".join(f"{name} = {value:g}" for name, value in search.fit(X, y).best_params_.items())
    rows = [
        _row("3-fold, C = 1, gamma = 0.002", cross_val_predict(SVC(gamma=0.002), X, y, cv=folds) == y, "97.07"),
        _row("3-fold, C = 1, gamma = 10", cross_val_predict(SVC(gamma=10), X, y, cv=folds) == y, "about 70"),
        _row("3-fold, with the grid searched inside each fold", nested.predicted == y),
        _row("grid on the first 400 rows, tested on the last 283", early.predict(X[400:]) == y[400:]),
    ]
    note = (
        f"{len(y)} complete rows, unscaled, RBF kernel. On all rows the grid chooses {best}. The published 97.07 "
        "is the best cell of a grid on the folds that chose it; our last two rows are free of that bias."
    )
    return Example("Wisconsin breast cancer", rows, note, nested, search)


def iris(seed: int) -> Example:
    data = load_iris()
    X, y, train = data.data, data.target_names[data.target], np.arange(150) % 50 < 30
    pairs, rest = (SVC(kernel="linear", multi_class=scheme).fit(X[train], y[train]) for scheme in ("ovo", "ovr"))
    signs_agree = (rest.decision_function(X[~train]) > 0) == (y[~train, None] == rest.classes_)
    rows = [
        _row("one against one, most votes", pairs.predict(X[~train]) == y[~train], "95"),
        _row("one against the rest, highest output", rest.predict(X[~train]) == y[~train]),
        _row("one against the rest, every SVM's sign right", signs_agree.all(axis=1), "61.67"),
    ]
    note = (
        "Linear kernel, C = 1; the first 30 of each class train and the last 20 test. No line parts versicolor "
        "from the rest, so the published 61.67 looks like a count by signs."
    )
    petals = {"fit": SVC(kernel="linear").fit(X[train, 2:], y[train]), "X": X[train, 2:], "y": y[train]}
    return Example("Fisher's iris", rows, note, boundary={**petals, "names": data.feature_names[2:]})


def heart_scale(seed: int) -> Example:
    path = fetch_one("heart-scale")
    X, y = _labelled(path)
    predicted = SVC(gamma="auto").fit(X, y).predict(X)
    rows = [_row("Cabins", predicted == y, "86.67")]
    note = "LIBSVM's defaults, tested on the 270 training rows. The published figure is as commonly cited."
    if shutil.which("svm-train"):
        with tempfile.TemporaryDirectory() as scratch:
            run_program("svm-train", path, Path(scratch, "model"))
            run_program("svm-predict", path, Path(scratch, "model"), Path(scratch, "out"))
            theirs = np.loadtxt(Path(scratch, "out"))
        rows.append(_row("svm-train and svm-predict", theirs == y, "86.67"))
        note += f" The two agree on {(theirs == predicted).sum()} of {len(y)} predictions."
    return Example("heart_scale", rows, note, cross_validate(SVC(gamma="auto"), X, y, 5, seed))


YEAST_CLASSES = {"Resp": "respiration", "Ribo": "ribosome", "Proteas": "proteasome"}
# Radial SVM, mean of five 3-fold runs (Mateos et al. 2002, Genome Res).
YEAST_PUBLISHED = {
    "respiration": "TP 19.6, FP 6.0, savings 33.2",
    "ribosome": "TP 115.6, FP 5.4, savings 225.8",
    "proteasome": "TP 28.0, FP 1.8, savings 54.2",
}
CONTROL_GENES = 30


def _savings(observed: np.ndarray, predicted: np.ndarray) -> float:
    """The cost FP + 2 FN of calling every gene negative, less the cost of these calls."""
    return float(2 * (observed & predicted).sum() - (~observed & predicted).sum())


def _yeast_genes(seed: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The classes come without the matrix's gene names, so each is matched to its most similar row."""
    X = normalize(np.loadtxt(fetch_one("yeast-expression"), delimiter=","))
    listed = np.array([line.split("\t") for line in fetch_one("yeast-classes").read_text().splitlines()[3:]])
    values = np.where(listed[:, : X.shape[1]] == "?", "0", listed[:, : X.shape[1]]).astype(float)
    nearest, genes = (values @ X.T).argmax(axis=1), np.arange(len(X))
    classes = {name: np.isin(genes, nearest[listed[:, X.shape[1]] == key]) for key, name in YEAST_CLASSES.items()}
    return X, classes | {"random control": np.random.default_rng(seed).permutation(len(X)) < CONTROL_GENES}


def yeast(seed: int) -> Example:
    X, classes = _yeast_genes(seed)
    folds, rows = StratifiedKFold(3, shuffle=True, random_state=seed), []
    for name, y in classes.items():
        for degree in (1, 2, 3, None):
            predicted = np.empty_like(y)
            for train, test in folds.split(X, y):
                # The paper's width: the median distance from a positive to its nearest negative.
                width = np.median(cdist(X[train][y[train]], X[train][~y[train]]).min(axis=1))
                svc = SVC(kernel="poly", degree=degree, gamma=1, coef0=1) if degree else SVC(gamma=0.5 / width**2)
                grid = {"C": [0.1, 1, 10], "class_weight": [{False: 1, True: 2}]}  # as the two errors cost
                search = GridSearchCV(svc, grid, cv=folds, scoring=make_scorer(_savings))
                predicted[test] = search.fit(X[train], y[train]).predict(X[test])
            calls = {"TP": y & predicted, "FP": ~y & predicted, "FN": y & ~predicted}
            row: dict[str, Any] = {"class": name, "kernel": f"(x.y + 1)^{degree}" if degree else "RBF"}
            row |= {key: int(found.sum()) for key, found in calls.items()} | {"savings": int(_savings(y, predicted))}
            rows.append(row | {"published": "" if degree else YEAST_PUBLISHED.get(name, "no savings")})
    note = (
        f"{len(X):,} genes with 79 log ratios scaled to unit length (Brown et al. 2000); each class against the rest, "
        "one stratified 3-fold run, with C chosen inside each fold. Cost is FP + 2 FN. Published: Mateos et al. 2002, "
        "the mean of five runs. The study's other three classes are not available."
    )
    return Example("Yeast gene function", rows, note)


EXAMPLES: dict[str, Callable[[int], Example]] = {
    "breast-cancer": breast_cancer,
    "iris": iris,
    "heart-scale": heart_scale,
    "yeast": yeast,
}
