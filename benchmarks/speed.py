"""Our solver beside scikit-learn, scikit-learn-intelex and LIBSVM's svm-train, in one run.

Every program gets the same data, parameters, tolerance (0.001) and cores. Where a peer uses one core and the
work has many fits, they run one to a core. Needs ``pip install '.[benchmark]'`` and, for svm-train, libsvm-tools.

    python benchmarks/speed.py [WORD...]     # only the cases whose name has one of these words
"""

import logging
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import sklearnex.svm
from scipy import sparse
from sklearn import model_selection, svm
from sklearn.datasets import dump_svmlight_file, make_classification
from sklearn.preprocessing import normalize

from bioscripts.cabins import CabinRegressor, encode
from bioscripts.datasets.catalogue import load_dataset
from bioscripts.evaluate.setup import labelled_part
from bioscripts.features.sources import Encoding
from bioscripts.io.programs import run_program
from bioscripts.svm import SVC, GridSearchCV, cross_val_predict
from bioscripts.svm.resources import Resources
from bioscripts.tasks.residues import Residues

OURS, INTELEX, SKLEARN, LIBSVM = "cabins", "intelex", "scikit-learn", "svm-train"
CORES = Resources().thread_count()
CACHE_MB = 8000  # for each peer's kernel cache, whose default of 200 would handicap it
MAKERS: dict[str, Any] = {
    OURS: SVC,
    INTELEX: partial(sklearnex.svm.SVC, cache_size=CACHE_MB),
    SKLEARN: partial(svm.SVC, cache_size=CACHE_MB),
}
REPEAT_SECONDS, CHECKED_ROWS = 2, 500


@dataclass(frozen=True)
class Case:
    """`runs` are timed. `outputs` turns what one returns into decision values, which are compared with ours.

    `shares` names the peers that do only a part of the work, because the whole would take an hour.
    """

    runs: dict[str, Callable[[], Any]]
    outputs: Callable[[Any], np.ndarray] = np.asarray
    shares: dict[str, float] = field(default_factory=dict)


def spread(work: Callable[[Any], Any], items: list[Any], threads: int) -> list[Any]:
    with ThreadPoolExecutor(threads) as pool:
        return list((pool.map if threads > 1 else map)(work, items))


@cache
def windows(task: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CB513's 13 x 22 windows, labels and chain numbers. They are float32, which is intelex's faster case."""
    residues = Residues(labelled_part(load_dataset("cb513"), task).proteins)
    return residues.encode(Encoding(), Resources()), residues.labels("rsa" if task == "asa" else "ss3"), residues.chains


def cabins(rows: int, peers: tuple[str, ...]) -> Case:
    X, y, chains = (array[:rows] for array in windows("asa"))
    folds = model_selection.PredefinedSplit(chains % 5)
    jobs = [(train, test, inside) for train, test in folds.split() for inside in encode(y).T]

    def by_peer(name: str, count: int, threads: int) -> np.ndarray:
        def fit(job: tuple[np.ndarray, ...]) -> np.ndarray:
            train, test, inside = job
            return MAKERS[name](C=1, gamma=0.1).fit(X[train], inside[train]).decision_function(X[test])

        return np.transpose(spread(fit, jobs[:count], threads)[:13])

    runs = {
        OURS: lambda: cross_val_predict(CabinRegressor(), X, y, cv=folds, method="cabin_outputs")[chains % 5 == 0],
        INTELEX: lambda: by_peer(INTELEX, len(jobs), 1),
        SKLEARN: lambda: by_peer(SKLEARN, 13, CORES),
    }
    return Case({name: runs[name] for name in (OURS, *peers)}, shares={SKLEARN: 13 / len(jobs)})


def one_fit(X: Any, y: np.ndarray, peers: tuple[str, ...], **parameters: Any) -> Case:
    makers = {name: make for name, make in MAKERS.items() if name in (OURS, *peers)}
    runs: dict[str, Any] = {
        name: partial(make(decision_function_shape="ovo", **parameters).fit, X, y) for name, make in makers.items()
    }
    if LIBSVM in peers and shutil.which(LIBSVM):
        scratch = tempfile.TemporaryDirectory()
        dump_svmlight_file(X, y, f"{scratch.name}/data", zero_based=False)
        kernel = ["-g", str(parameters["gamma"])] if "gamma" in parameters else ["-t", "0"]
        options = ["-q", "-m", str(CACHE_MB), "-c", str(parameters["C"]), *kernel]
        runs[LIBSVM] = partial(
            lambda kept: run_program(LIBSVM, *options, f"{kept.name}/data", f"{kept.name}/model"), scratch
        )
    return Case(runs, lambda fit: fit.decision_function(X[:CHECKED_ROWS]))


def helix(rows: int, peers: tuple[str, ...], C: float = 1, gamma: float = 0.1) -> Case:
    X, y, _ = windows("ss")
    return one_fit(X[:rows], (y[:rows] == "H").astype(int), peers, C=C, gamma=gamma)


def synthetic(rows: int, features: int, classes: int, peers: tuple[str, ...], C: float = 1) -> Case:
    shape = {"n_informative": features // 2, "n_classes": classes, "flip_y": 0.02}
    X, y = make_classification(rows, features, **shape, random_state=0)
    return one_fit(X, y, peers, C=C, gamma=0.3 / features)


def documents(**parameters: Any) -> Case:
    """10,000 texts of 100 words from a vocabulary of 20,000, with Zipf's frequencies."""
    random, frequency = np.random.default_rng(0), 1 / np.arange(20, 20_020)
    words = random.choice(20_000, 1_000_000, p=frequency / frequency.sum())
    X = normalize(sparse.csr_matrix((np.ones(len(words)), (np.arange(len(words)) // 100, words)), (10_000, 20_000)))
    score = X @ random.normal(size=20_000) + 0.3 * random.normal(size=10_000)
    return one_fit(X, (score > np.median(score)).astype(int), (INTELEX, SKLEARN, LIBSVM), C=1, **parameters)


def grid(rows: int) -> Case:
    X, y, _ = windows("ss")
    values = {"C": [0.1, 0.3, 1, 3, 10], "gamma": [0.003, 0.01, 0.03, 0.1, 0.3]}
    searches = {OURS: GridSearchCV(SVC(), values), INTELEX: model_selection.GridSearchCV(MAKERS[INTELEX](), values)}
    runs = {name: partial(search.fit, X[:rows], y[:rows] == "H") for name, search in searches.items()}
    return Case(dict(runs), lambda search: search.decision_function(X[:CHECKED_ROWS]))


def prediction(cabin_numbers: range, test_rows: int) -> Case:
    X, y, _ = windows("asa")
    train, test, inside = X[:5000], X[-test_rows:], encode(y[:5000])[:, cabin_numbers].T

    def apply(models: list[Any], threads: int) -> np.ndarray:
        return np.transpose(spread(lambda model: model.decision_function(test), models, threads))

    fits = {name: [make(C=1, gamma=0.1).fit(train, each) for each in inside] for name, make in MAKERS.items()}
    runs: dict[str, Any] = {
        name: partial(apply, models, CORES if name == SKLEARN else 1) for name, models in fits.items()
    }
    if len(inside) > 1:
        runs[OURS] = partial(CabinRegressor().fit(train, y[:5000]).cabin_outputs, test)
    return Case(runs)


ALL = (INTELEX, SKLEARN, LIBSVM)
CASES: dict[str, Callable[[], Case]] = {
    "13 cabins x 5 folds, 20,000 rows": partial(cabins, 20_000, (INTELEX, SKLEARN)),
    "13 cabins x 5 folds, 37,355 rows": partial(cabins, 37_355, (INTELEX, SKLEARN)),
    "binary, 5,000 windows": partial(helix, 5000, ALL),
    "binary, 20,000 windows": partial(helix, 20_000, (INTELEX, SKLEARN)),
    "binary, 20,000 windows, C = 10, gamma = 0.01": partial(helix, 20_000, (INTELEX,), 10, 0.01),
    "binary, 84,119 windows": partial(helix, 84_119, (INTELEX,)),
    "binary, 5,000 x 20 synthetic": partial(synthetic, 5000, 20, 2, ALL),
    "binary, 50,000 x 20 synthetic": partial(synthetic, 50_000, 20, 2, (INTELEX,)),
    "binary, 10,000 x 20 synthetic, C = 1000": partial(synthetic, 10_000, 20, 2, (INTELEX, SKLEARN), 1000),
    "grid, 5 x 5 with 5 folds, 8,000 windows": partial(grid, 8000),
    "27 classes, 311 x 125": partial(synthetic, 311, 125, 27, ALL),
    "27 classes, 5,000 x 125": partial(synthetic, 5000, 125, 27, ALL),
    "100 classes, 10,000 x 40": partial(synthetic, 10_000, 40, 100, ALL),
    "sparse 10,000 x 20,000, linear": partial(documents, kernel="linear"),
    "sparse 10,000 x 20,000, RBF": partial(documents, gamma=1.0),
    "small, 100 x 10": partial(synthetic, 100, 10, 2, ALL),
    "prediction, one SVM, 10,000 rows": partial(prediction, range(3, 4), 10_000),
    "prediction, one SVM, 1 row": partial(prediction, range(3, 4), 1),
    "prediction, 13 cabins, 5,000 rows": partial(prediction, range(13), 5000),
}


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    """The median of as many runs as fit in a few seconds."""
    times: list[float] = []
    while sum(times) < REPEAT_SECONDS:
        started = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - started)
    return float(np.median(times)), result


def measure(name: str, case: Case) -> Iterator[str]:
    ours, result = timed(case.runs[OURS])
    expected = case.outputs(result)
    for peer in (peer for peer in case.runs if peer != OURS):
        seconds, result = timed(case.runs[peer])
        seconds /= (share := case.shares.get(peer, 1))
        difference = "" if peer == LIBSVM else f"{np.abs(case.outputs(result) - expected).max():.4f}"
        yield f"{name}\t{peer}\t{ours:.4g}\t{seconds:.4g}\t{seconds / ours:.1f}\t{difference}\t{share:g}"


def main(words: list[str]) -> None:
    logging.disable()
    X, y = make_classification(4000, random_state=0)
    for make in (SVC, partial(SVC, C=1000, gamma=1), MAKERS[INTELEX]):  # load or compile code before the clock runs
        make().fit(X, y).predict(X)
    print("work\tpeer\tour_seconds\tpeer_seconds\tratio\tlargest_difference\tshare_of_work_timed")
    for name, build in CASES.items():
        if not words or any(word in name for word in words):
            print("\n".join(measure(name, build())), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
