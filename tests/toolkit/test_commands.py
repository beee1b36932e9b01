import json

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import sparse
from sklearn import model_selection
from sklearn.datasets import dump_svmlight_file
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from support import noisy_classes, rows_of, write

from bioscripts.io.programs import run_program


def csv_file(path, X, y):
    header = ",".join(["id", *(f"x{at}" for at in range(X.shape[1])), "class"])
    return write(path, "\n".join([header, *(",".join([f"={n}", *map(str, X[n]), str(y[n])]) for n in range(len(y)))]))


def column(text, name):
    return np.array([row[name] for row in rows_of(text)])


@pytest.mark.program("svm-predict")
@pytest.mark.parametrize(
    ("classes", "is_sparse", "options"),
    [
        (2, False, []),
        (2, False, ["--probability"]),
        (4, False, ["--probability", "--kernel", "poly", "--coef0", "1"]),
        (3, False, ["--no-scale", "--gamma", "1e-4", "--balance", "weights"]),
        (3, True, ["--kernel", "linear"]),
        (None, False, ["-C", "4"]),
    ],
)
def test_libsvms_programs_give_the_same_predictions(cabins, tmp_path, classes, is_sparse, options):
    X, y, score = noisy_classes(400, classes=classes or 2)
    X = X * [100, 1, 5, 0, 1, 1] + [0, 7, 0, 3, 0, 0]
    X = sparse.hstack([X, sparse.random(400, 500, 0.01, random_state=0)], "csr") if is_sparse else X
    y = 3 * y - 1 if classes else score
    train, test, model, prefix = (tmp_path / name for name in ("train", "test", "model.npz", "for libsvm"))
    dump_svmlight_file(X[:300], y[:300], str(train), zero_based=False)
    dump_svmlight_file(X[300:], y[300:], str(test), zero_based=False)
    assert cabins("svm", "train", train, *options, "-o", model, "--libsvm", prefix)[0] == 0
    ours = cabins("svm", "predict", test, "--model", model)[1]
    scaled = write(tmp_path / "scaled", run_program("svm-scale", "-r", f"{prefix}.range", test))
    probability = "--probability" in options
    run_program("svm-predict", "-b", str(int(probability)), scaled, f"{prefix}.model", tmp_path / "out")
    theirs = np.loadtxt(tmp_path / "out", skiprows=int(probability), ndmin=2)
    np.testing.assert_allclose(column(ours, "predicted").astype(float), theirs[:, 0], atol=1e-4)
    for place, name in enumerate(np.unique(y) if probability else [], 1):
        np.testing.assert_allclose(column(ours, f"p_{name}").astype(float), theirs[:, place], atol=0.005)


@pytest.mark.parametrize("folds", ["4", "loo"])
def test_cv_equals_scikit_learn_with_scaling_and_filling_inside_the_folds(cabins, tmp_path, folds):
    X, y, _ = noisy_classes(120, classes=3)
    X[:, 0] *= 1e4
    X[::9, 1], X[3, 0] = np.nan, 3e5
    status, output, _ = cabins(
        "svm", "cv", csv_file(tmp_path / "a.csv", X, y), "-C", "8", "--folds", folds, "-o", tmp_path
    )
    written = (tmp_path / "predictions.tsv").read_text()
    reference = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler((-1, 1)), SVC(C=8, gamma="auto"))
    splits = model_selection.PredefinedSplit(column(written, "fold").astype(int))
    expected = model_selection.cross_val_predict(reference, X, y, cv=splits)
    assert (status, column(written, "predicted").astype(int).tolist()) == (0, expected.tolist())
    assert f"accuracy {100 * (expected == y).mean():.4g}" in output
    assert column(written, "id")[0] == "'=0"
    assert (
        sum(int(row[f"as_{row['observed']}"]) for row in rows_of((tmp_path / "confusion.tsv").read_text()))
        == (expected == y).sum()
    )
    assert imread(tmp_path / "roc.png").std() > 0


@pytest.mark.parametrize("options", [[], ["--search", "genetic", "--generations", "2"]])
def test_tuning_on_noise_reports_chance(cabins, tmp_path, options):
    random = np.random.default_rng(1)
    data = csv_file(tmp_path / "a.csv", random.normal(size=(60, 3)), random.permutation(60) % 2)
    assert cabins("svm", "tune", data, *options, "--folds", "3", "-o", tmp_path)[0] == 0
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    best = max(rows_of((tmp_path / "search.tsv").read_text()), key=lambda row: float(row["accuracy"]))
    assert metrics["best"] == pytest.approx({"C": float(best["C"]), "gamma": float(best["gamma"])})
    assert metrics["intervals"]["accuracy"][0] < 50
    assert metrics["accuracy"] < float(best["accuracy"])
    assert len(metrics["chosen"]) == 3
    assert len(rows_of(cabins("svm", "predict", data, "--model", tmp_path / "model.npz")[1])) == 60


@pytest.mark.parametrize(
    "options", [["--multi-class", "ovr", "--probability"], ["--centres", "20"], ["--balance", "over"]]
)
def test_text_labels_and_the_boundary_plot(cabins, tmp_path, options):
    X, y, _ = noisy_classes(300, features=2, classes=3)
    data = csv_file(tmp_path / "a.csv", X, np.array(["$\\x$", "b c", "@d"])[y])
    assert cabins("svm", "train", data, *options, "-o", tmp_path / "m", "--plot", tmp_path / "b.svg")[0] == 0
    _, output, (agreement,) = cabins("svm", "predict", data, "--model", tmp_path / "m")
    assert set(column(output, "predicted")) == {"$\\x$", "b c", "'@d"}
    assert float(agreement.split()[1]) > 60
    assert "b c" in (tmp_path / "b.svg").read_text()


def test_unscaled_rows_do_not_stall_a_polynomial_kernel(cabins, tmp_path):
    data = write(tmp_path / "a.csv", "1,99999,a\n2,99999,b\n1,99999,a\n")
    assert cabins("svm", "train", data, "--kernel", "poly", "-C", "100", "-o", tmp_path / "m")[0] == 0
    assert column(cabins("svm", "predict", data, "--model", tmp_path / "m")[1], "predicted").tolist() == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "a.csv", "-o", "a.csv"], "would be overwritten"),
        (["train", "a.csv", "-o", "m.model", "--libsvm", "m"], "would be overwritten"),
        (["train", "a.csv", "-o", "m", "--epsilon", "1"], "--epsilon does not go with classification"),
        (["train", "a.csv", "-o", "m", "--label", "klass"], "has no column 'klass'"),
        (["train", "a.csv", "-o", "m", "--plot", "a.png"], "two features"),
        (["cv", "a.csv", "-o", "out", "--folds", "99"], "n_splits=99"),
        (["predict", "a.csv", "--model", "a.csv"], "not a Cabins svm file"),
    ],
)
def test_bad_requests(cabins, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    before = csv_file(tmp_path / "a.csv", *noisy_classes(30)[:2]).read_text()
    status, _, errors = cabins("svm", *arguments)
    assert status == 2
    assert message in errors[-1]
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


def example_table(cabins, tmp_path, name):
    assert cabins("svm", "example", name, "-o", tmp_path)[0] == 0
    return rows_of((tmp_path / "table.tsv").read_text())


def test_iris_gives_what_scikit_learn_does(cabins, tmp_path):
    assert [row["accuracy"] for row in example_table(cabins, tmp_path, "iris")] == ["98.33", "95.00", "70.00"]


@pytest.mark.real_data
def test_breast_cancer(cabins, tmp_path):
    accuracies = [float(row["accuracy"]) for row in example_table(cabins, tmp_path, "breast-cancer")]
    assert accuracies == pytest.approx([97, 70, 97, 97], abs=2)


@pytest.mark.real_data
@pytest.mark.program("svm-train")
def test_heart_scale(cabins, tmp_path):
    assert [row["accuracy"] for row in example_table(cabins, tmp_path, "heart-scale")] == ["86.67", "86.67"]
    assert "agree on 270 of 270" in (tmp_path / "table.md").read_text()


@pytest.mark.real_data
def test_yeast_saves_on_real_classes_only(cabins, tmp_path):
    rows = [row for row in example_table(cabins, tmp_path, "yeast") if row["kernel"] == "RBF"]
    assert [int(row["TP"]) + int(row["FN"]) for row in rows] == [30, 121, 35, 30]
    assert [int(row["savings"]) for row in rows] == pytest.approx([33.2, 225.8, 54.2, 0], abs=8)
