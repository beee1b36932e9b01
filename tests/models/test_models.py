import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import QUERY_PSSM, REPOSITORY, rows_of

from bioscripts.errors import InputError
from bioscripts.models.model import FORMAT_VERSION, load_model, save_model
from bioscripts.models.names import SHIPPED, SHIPPED_FOLDER
from bioscripts.tasks.panel import Linear

DATA = REPOSITORY / "tests" / "data"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("model-v1", ["predict", QUERY_PSSM]),
        ("svm-v1", ["svm", "predict", DATA / "shapes.csv"]),
    ],
)
def test_models_of_format_version_1_predict_as_they_did(cabins, name, command):
    rows = rows_of(cabins(*command, "--model", DATA / f"{name}.npz")[1])
    for row, expected in zip(rows, rows_of((DATA / f"{name}.tsv").read_text()), strict=False):
        for column, value in expected.items():
            if "." in value:
                assert float(row[column]) == pytest.approx(float(value), abs=2 * 10 ** -len(value.split(".")[1]))
            else:
                assert row[column] == value
    assert len(rows) > 20


@pytest.mark.parametrize(
    ("name", "tolerance"),
    # int8 rounds a little differently on each kind of CPU.
    [("model-v2", 0.002), pytest.param("model-v2-esm", 0.1, marks=pytest.mark.esm)],
)
def test_models_of_format_version_2_predict_as_they_did(cabins, tmp_path, name, tolerance):
    assert cabins("predict", QUERY_PSSM, "--model", DATA / f"{name}.npz", "-o", tmp_path)[0] == 0
    for written, kept in (("residues", name), ("proteins", f"{name}-proteins")):
        expected, found = (pd.read_table(path) for path in (DATA / f"{kept}.tsv", tmp_path / f"{written}.tsv"))
        columns = list(expected if tolerance < 0.01 else expected.select_dtypes("number"))
        pd.testing.assert_frame_equal(
            found[columns][: len(expected)], expected[columns], atol=tolerance, rtol=tolerance
        )


@pytest.mark.parametrize(
    "path", sorted([*SHIPPED_FOLDER.glob("*.npz"), *DATA.glob("model-*.npz")]), ids=lambda path: path.stem
)
def test_a_model_survives_saving(tmp_path, path):
    save_model(load_model(path), tmp_path / "copy")
    first, second = np.load(path), np.load(tmp_path / "copy")
    assert set(first) == set(second)
    for name in set(first) - {"description"}:
        np.testing.assert_array_equal(first[name], second[name])


def changed_model(tmp_path, change):
    arrays = dict(np.load(DATA / "model-v1.npz"))
    change(arrays)
    np.savez(tmp_path / "model.npz", **arrays)
    return tmp_path / "model.npz"


def newer(arrays):
    description = {**json.loads(arrays["description"].tobytes()), "format_version": FORMAT_VERSION + 1}
    arrays["description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (newer, "format version 3, from a newer Cabins"),
        (lambda arrays: arrays.pop("ss.readout"), "damaged"),
        (lambda arrays: arrays.update({"asa.first.centres": arrays["asa.first.centres"][:, 1:]}), "damaged"),
        (lambda arrays: arrays["ss.first.coef"].fill(np.nan), "damaged"),
        (lambda arrays: arrays.update({"ss.readout": np.array([{"a": "pickle"}])}), "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_model(changed_model(tmp_path, change))


def test_a_truncated_or_foreign_file_is_refused(tmp_path):
    empty_zip = io.BytesIO()
    zipfile.ZipFile(empty_zip, "w").close()
    for content in (
        (DATA / "model-v1.npz").read_bytes()[:-100],
        (DATA / "svm-v1.npz").read_bytes(),
        empty_zip.getvalue(),
        b"",
    ):
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(InputError, match="not a Cabins model file"):
            load_model(tmp_path / "model")


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_models_hold_learned_centres_only(name):
    predictors = load_model(name).predictors
    assert set(predictors) == set(["ss", "asa", "disorder", "location", "fold"][: 2 if name in SHIPPED[:2] else 5])
    for each in predictors.values():
        if each.settings.per_protein:
            assert all(isinstance(machine, Linear) for machine in each.stages.machines.values())
        else:
            assert all(each.settings.centres == len(machine.centres) for machine in each.stages.first)
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.iterdir()) < 50e6


@pytest.mark.parametrize(
    ("dataset", "model", "q3", "r"),
    [
        ("example", "profile", 78, 0.68),
        pytest.param("blind", "profile", 77, 0.67, marks=pytest.mark.real_data),
        pytest.param("blind", "sequence", 69, 0.59, marks=pytest.mark.real_data),
        pytest.param("blind", "fast", 78, 0.70, marks=[pytest.mark.real_data, pytest.mark.esm]),
    ],
)
def test_shipped_models_are_accurate_and_calibrated(cabins, tmp_path, dataset, model, q3, r):
    def metrics(task):
        cabins("evaluate", "--dataset", dataset, "--task", task, "--model", model, "-o", tmp_path)
        return json.loads((tmp_path / "metrics.json").read_text())

    structure = metrics("ss")
    assert structure["q3"] >= q3
    assert structure["ece"] < 0.03
    assert "too high" not in structure["protocol"]
    assert metrics("asa")["r"] >= r
