import json

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, matthews_corrcoef
from support import rows_of

from bioscripts.datasets.dataset import Dataset
from bioscripts.evaluate.bootstrap import Bootstrap, estimate
from bioscripts.evaluate.held_out import HeldOut
from bioscripts.evaluate.sov import segment_overlap
from bioscripts.protein import SS3, Protein
from bioscripts.report.evaluation import write_evaluation
from bioscripts.tasks.settings import preset


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ("CHCHCHCHCHCC", 12.5),
        ("CCCHHHHHCCCC", 63.2),
        ("CHHHCHHHCHHC", 40.6),
        ("CHHCCHHHHHCC", 52.3),
        ("CCCHHHHHHCCC", 80.6),
    ],
)
def test_sov_matches_the_papers_examples(predicted, expected):
    # The paper's figures cover both states of the observed string.
    score, normaliser = np.sum([segment_overlap("CHHHHHHHHHHC", predicted, state) for state in SS3], axis=0)
    assert 100 * score / normaliser == pytest.approx(expected, abs=0.05)


def test_sov_does_not_join_segments_across_a_break(tmp_path):
    def sov(breaks):
        protein = Protein("a", "A" * 8, labels={"ss3": np.array(list("HHHHHHHH"))}, breaks=breaks)
        held_out = HeldOut(Dataset("set", [protein]), preset("ss"), np.eye(3)[[0, 0, 0, 0, 2, 2, 2, 2]], "")
        return write_evaluation(held_out, held_out.decode(), tmp_path)["sov"]

    assert (sov(()), sov((4,))) == (75, 50)


def test_intervals_resample_chains_not_residues():
    chain_values = np.random.default_rng(0).normal(size=60)
    found = estimate(Bootstrap(np.repeat(np.arange(60), 100), seed=0).mean(np.repeat(chain_values, 100)))
    expected = stats.bootstrap([chain_values], np.mean, method="percentile", random_state=0).confidence_interval
    assert found == pytest.approx({"value": chain_values.mean(), "low": expected.low, "high": expected.high}, abs=0.03)


@pytest.fixture
def results(cabins, small_folder, tmp_path):
    def run(task, *options):
        assert cabins("cv", "--dataset", small_folder, "--task", task, *options, "-o", tmp_path)[0] == 0
        rows = rows_of((tmp_path / "residues.tsv").read_text())
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        tables = {path.stem.partition("_")[2]: rows_of(path.read_text()) for path in tmp_path.glob(f"{task}_*.tsv")}
        return json.loads((tmp_path / "metrics.json").read_text()), columns, tables

    return run


def test_structure_metrics_follow_from_the_written_predictions(results):
    metrics, columns, tables = results("ss", "--rule", "classic")
    observed, predicted = columns["observed_ss3"], columns["ss3"]
    assert set(observed[columns["observed_ss8"] == "B"]) == {"C"}
    assert (metrics["n_proteins"], metrics["n_residues"]) == (24, len(observed))
    assert metrics["q3"] == pytest.approx(100 * (observed == predicted).mean(), abs=1e-3)
    assert metrics["q8"] == pytest.approx(100 * (columns["observed_ss8"] == columns["ss8"]).mean(), abs=1e-3)
    for state in SS3:
        assert metrics[f"mcc_{state}"] == pytest.approx(
            matthews_corrcoef(observed == state, predicted == state), abs=1e-3
        )
    assert all(low < metrics[name] < high for name, (low, high) in metrics["intervals"].items() if name != "ece")
    found = [[float(row[f"as_{state}"]) for state in SS3] for row in tables["confusion"]]
    np.testing.assert_allclose(
        found, 100 * confusion_matrix(observed, predicted, labels=list(SS3), normalize="true"), atol=0.01
    )
    assert {row["rule"] for rows in tables.values() for row in rows} == {"classic"}
    assert len(set(zip(columns["id"], columns["cv_fold"], strict=True))) == 24


def test_accessibility_metrics_follow_from_the_written_predictions(results):
    metrics, columns, tables = results("asa", "--classic")
    observed, predicted = columns["observed_rsa"].astype(float), columns["rsa"].astype(float)
    assert metrics["mae"] == pytest.approx(np.abs(observed - predicted).mean(), abs=0.01)
    assert metrics["r"] == pytest.approx(stats.pearsonr(observed, predicted).statistic, abs=1e-3)
    for name in ("rules", "by_range", "by_residue", "by_length"):
        rows = [row for row in tables[name] if row["mae"]]
        assert sum(int(row["residues"]) for row in rows) == len(observed)
        assert sum(float(row["mae"]) * int(row["residues"]) for row in rows) / len(observed) == pytest.approx(
            metrics["mae"], abs=0.01
        )
    assert float(tables["cabins"][2]["percent_inside"]) == pytest.approx(100 * (observed <= 10).mean(), abs=0.01)
    (pattern,) = (row for row in tables["patterns"] if row["pattern"] == "1111000 111111")
    assert float(pattern["decoded"]) == float(pattern["predicted"]) == 25
