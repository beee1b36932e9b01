import shutil

import pytest
from support import QUERY_PSSM, metrics_of, pssm_text, rows_of, write

from bioscripts.cabins import encode


@pytest.mark.parametrize(
    "options", [[], ["--classic", "--window", "17"], ["--centres", "50", "--features", "sequence"]]
)
def test_train_then_predict(cabins, small_folder, tmp_path, options):
    model = tmp_path / "my.model"
    assert cabins("train", "--dataset", small_folder, "--task", "ss,asa", *options, "-o", model)[0] == 0
    status, output, _ = cabins("predict", QUERY_PSSM, "--model", model)
    assert status == 0
    assert len({row["ss3"] for row in rows_of(output)}) > 1
    assert len({encode([float(row["rsa"])]).tobytes() for row in rows_of(output)}) > 4


def test_a_model_takes_only_its_own_kind_of_profile(cabins, small_folder, tmp_path):
    scores_only = write(tmp_path / "a.pssm", pssm_text("MK", [[1] * 20] * 2, tail=""))
    for features, expected in (("profile", 2), ("scores", 0)):
        cabins("train", "--dataset", small_folder, "--task", "asa", "--features", features, "-o", tmp_path / "m")
        status, _, errors = cabins("predict", scores_only, "--model", tmp_path / "m")
        assert status == expected
        assert ("--features scores" in "".join(errors)) == bool(expected)


def test_evaluate_counts_the_relatives_of_the_training_chains(cabins, small_folder, tmp_path):
    cabins("train", "--dataset", small_folder, "--task", "asa", "-o", tmp_path / "m")
    _, output, _ = cabins(
        "evaluate", "--dataset", small_folder, "--task", "asa", "--model", tmp_path / "m", "-o", tmp_path
    )
    assert "24 of 24 test chains are related to its training set, so the figures may be too high" in output
    status, _, errors = cabins(
        "evaluate", "--dataset", small_folder, "--task", "ss", "--model", tmp_path / "m", "-o", tmp_path
    )
    assert (status, errors) == (2, ["error: The model m predicts asa, not ss."])


@pytest.mark.parametrize("command", [["cv", "--task", "ss", "--dataset"], ["predict"]])
def test_results_never_overwrite_a_datasets_labels(cabins, small_folder, tmp_path, command):
    folder = shutil.copytree(small_folder, tmp_path / "set")
    status, _, (error,) = cabins(*command, folder, "-o", folder)
    assert status == 2
    assert "labels would be overwritten" in error
    assert (folder / "residues.tsv").read_text() == (small_folder / "residues.tsv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--folds", "30"], "30 folds need 30 unrelated groups"),
        (["--window", "12"], "12 is even"),
        (["--gamma", "nan"], "not a number"),
        (["--dataset", "cb531"], "neither a dataset folder nor one of: example, rs126"),
    ],
)
def test_bad_options(cabins, small_folder, tmp_path, options, message):
    status, _, errors = cabins("cv", "--dataset", small_folder, "--task", "ss", *options, "-o", tmp_path)
    assert status == 2
    assert message in errors[-1]


def test_a_missing_profile_is_named(cabins, small_folder, tmp_path):
    folder = shutil.copytree(small_folder, tmp_path / "set")
    missing = min((folder / "profiles").iterdir())
    missing.unlink()
    status, _, (error,) = cabins("cv", "--dataset", folder, "--task", "ss", "-o", tmp_path / "out")
    assert status == 2
    assert f"{missing.name.split('.')[0]} has no profile" in error


@pytest.mark.real_data
def test_rs126_beside_the_published_figures(cabins, tmp_path):
    cabins("cv", "--dataset", "rs126", "--task", "ss", "--classic", "-o", tmp_path)
    assert metrics_of(tmp_path)["q3"] > 69
    assert "7-fold" in metrics_of(tmp_path)["protocol"]
    assert "| 71.2 | published, as commonly cited" in (tmp_path / "tables.md").read_text()


@pytest.mark.real_data
@pytest.mark.parametrize(("options", "mae", "r"), [(["--classic"], 15.1, 0.66), ([], 14.4, 0.70)])
def test_cb513_accessibility(cabins, tmp_path, options, mae, r):
    cabins("cv", "--dataset", "cb513", "--task", "asa", *options, "-o", tmp_path)
    metrics = metrics_of(tmp_path)
    assert (metrics["n_proteins"], metrics["n_residues"]) == (239, 37_355)
    assert metrics["mae"] <= mae
    assert metrics["r"] >= r
    assert metrics["subsets"]["same entry"]["mae"] != metrics["mae"]
    assert all(part in metrics["note"] for part in ("123 of them", "another crystal", "CB502"))


@pytest.mark.real_data
def test_the_blind_set_is_never_trained_on(cabins, tmp_path):
    status, _, errors = cabins("train", "--dataset", "blind", "--task", "ss", "-o", tmp_path / "m")
    assert status == 2
    assert "for testing only" in errors[-1]


def test_genetic_tuning(cabins, small_folder, tmp_path):
    options = ["--search", "genetic", "--generations", "1", "--folds", "2", "--window", "3", "--classic"]
    status, output, _ = cabins("tune", "--dataset", small_folder, "--task", "ss", *options, "-o", tmp_path)
    metrics, tried = metrics_of(tmp_path), rows_of((tmp_path / "search.tsv").read_text())
    assert (status, len(metrics["chosen"]), len(tried)) == (0, 2, 20)
    assert float(max(tried, key=lambda row: float(row["accuracy"]))["C"]) == metrics["best"]["C"]
    assert f"-C {metrics['best']['C']:g}" in output
