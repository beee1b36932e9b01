"""Any column is a task, for residues or for whole proteins."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score, balanced_accuracy_score, matthews_corrcoef, roc_auc_score
from support import fasta_of, metrics_of, random_sequences, rows_of, write

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.evaluate.experiment import encode
from bioscripts.evaluate.setup import set_up
from bioscripts.svm.least_squares import LeastSquares
from bioscripts.svm.resources import Resources
from bioscripts.tasks.kinds import rows_of as rows_for

QUICK = ["--codings", "aa1,aa3,groups2/2"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Ninety proteins, one in six of them greasy, with labels as a spreadsheet saves them."""
    folder, random = tmp_path_factory.mktemp("own"), np.random.default_rng(0)
    sequences, lines = random_sequences(90, 40, 60), ["My results;;;", "ID;Kind;Lysines (%);Fold;Comment", ";;;"]
    for at, sequence in enumerate(sequences):
        rich = "LIV" if at % 6 == 0 else "DE" if at % 2 else "ST"
        sequences[at] = sequence = "".join(
            random.choice(list(rich)) if random.random() < 0.25 else aa for aa in sequence
        )
        kind = "=Membrane" if at % 6 == 0 else ["Soluble", "soluble "][at == 7]
        lysines = f"{100 * sequence.count('K') / len(sequence):.2f}".replace(".", ",")
        lines.append(f"p{at};{kind};{lysines if at != 3 else 'NA'};{len(rich)}{rich[0]};{at if at else 'see notes'}")
    write(folder / "sequences.fasta", fasta_of(sequences))
    write(folder / "proteins.csv", "\ufeff" + "\r\n".join(lines))
    rows = (
        f"p{n}\t{at}\t{'site' if aa == 'W' else 'no'}\t{'GAVLF'.find(aa) * 1e-3}\n"
        for n, each in enumerate(sequences[:30])
        for at, aa in enumerate(each, 1)
    )
    write(folder / "residues.tsv", "id\tpos\tbinds\tsize\n" + "".join(rows))
    return folder


def test_a_rare_class_gets_curves_and_scikit_learns_figures(cabins, folder, tmp_path):
    assert cabins("cv", "--dataset", folder, "--task", "Kind", *QUICK, "-o", tmp_path)[0] == 0
    metrics, rows = metrics_of(tmp_path), rows_of((tmp_path / "proteins.tsv").read_text())
    assert metrics["settings"]["classes"] == ["=Membrane", "Soluble"]
    observed, called = (np.array([row[name] == "'=Membrane" for row in rows]) for name in ("observed_kind", "kind"))
    chances = [float(row["p_kind_=Membrane"]) for row in rows]
    assert called.tolist() == [chance > 0.5 for chance in chances]
    assert metrics["balanced_accuracy"] == pytest.approx(100 * balanced_accuracy_score(observed, called), abs=1e-3)
    assert metrics["balanced_accuracy"] > 85
    assert metrics["mcc"] == pytest.approx(matthews_corrcoef(observed, called), abs=1e-4)
    assert metrics["auc"] == pytest.approx(roc_auc_score(observed, chances), abs=0.005)
    assert metrics["average_precision"] == pytest.approx(average_precision_score(observed, chances), abs=0.02)
    assert all((tmp_path / name).stat().st_size > 5000 for name in ("roc.png", "precision_recall.png"))
    methods = [row["method"] for row in rows_of((tmp_path / "kind_codings.tsv").read_text())]
    assert methods == ["aa1", "aa3", "groups2/2", "jury", "combiner"]


def test_one_model_holds_every_kind_of_task(cabins, folder, tmp_path):
    tasks = "kind,Lysines (%),fold,binds,size"
    assert (
        cabins("train", "--dataset", folder, "--task", tasks, "--classic", "--window", "3", "-o", tmp_path / "m")[0]
        == 0
    )
    fasta = write(
        tmp_path / "a.fa",
        fasta_of(["LIVLAVILKLVGLIMFLVIWALVSLIVTLEIVLQVRLIPVNLHVY", "KDEKAEKDGKEWKDSEKTDEKNEQKDPERKDHEKYDEMKFDEKLE"]),
    )
    assert cabins("predict", fasta, "--model", tmp_path / "m", "-o", tmp_path)[0] == 0
    (greasy, charged), residues = (rows_of((tmp_path / f"{name}.tsv").read_text()) for name in ("proteins", "residues"))
    assert (greasy["kind"], greasy["fold"], charged["kind"], charged["fold"]) == ("'=Membrane", "3L", "Soluble", "2D")
    assert float(greasy["lysines"]) < float(charged["lysines"])
    assert {row["binds"] for row in residues if row["aa"] == "W"} == {"site"}
    assert np.mean([row["binds"] == "no" for row in residues]) > 0.9
    assert np.corrcoef([[float(row["size"]), "GAVLF".find(row["aa"])] for row in residues], rowvar=False)[0, 1] > 0.7
    assert (
        cabins("evaluate", "--dataset", folder, "--task", "size", "--model", tmp_path / "m", "-o", tmp_path / "e")[0]
        == 0
    )
    assert (metrics_of(tmp_path / "e")["n_related"], 0 < metrics_of(tmp_path / "e")["mae"] < 1e-3) == (30, True)


@pytest.mark.parametrize(
    ("task", "codings"),
    [
        ("kind", ["aa1", "aa2"]),
        ("lysines", ["aa1", "aa2"]),
        ("size", []),
        pytest.param("kind", ["aa1", "esm2-35m:11/3"], marks=pytest.mark.esm),
        pytest.param("lysines", ["esm2-35m"], marks=pytest.mark.esm),
    ],
)
def test_a_folds_labels_and_features_never_reach_the_model_that_scores_it(folder, task, codings):
    experiment = encode(*set_up(load_dataset(str(folder)), task, features="sequence", codings=codings), Resources(2))
    honest = experiment.cross_validate(3, Resources(2))

    def spoiled(protein):
        traits = {**protein.traits, "kind": "=Membrane", "lysines": 1e3}
        return replace(protein, traits=traits, labels={"size": np.full(len(protein), 9.0)})

    proteins = [
        spoiled(each) if fold == 1 else each for each, fold in zip(honest.dataset.proteins, honest.folds, strict=True)
    ]
    changed = replace(experiment, dataset=replace(experiment.dataset, proteins=proteins))
    object.__setattr__(changed, "_folds", lambda _: honest.folds)
    tested = honest.folds[rows_for(proteins, experiment.settings).chains] == 1
    if codings:
        other = np.flatnonzero(tested)[0]
        for matrix in changed.X.values():
            matrix[other] *= 3
        tested[other] = False
    scores = changed.cross_validate(3, Resources(2)).scores
    np.testing.assert_allclose(scores[tested], honest.scores[tested], atol=1e-5)
    assert not np.allclose(scores, honest.scores, atol=0.01 * np.ptp(honest.scores))


def test_a_test_set_is_read_in_the_models_terms_and_a_bad_record_is_skipped(cabins, folder, tmp_path):
    cabins("train", "--dataset", folder, "--task", "kind,lysines", "--codings", "aa1", "-o", tmp_path / "m")
    write(tmp_path / "sequences.fasta", fasta_of(["LIVAL" * 9, "KDEST" * 9, "MK?V"]))
    write(tmp_path / "proteins.tsv", "id\tkind\tlysines\np0\t=MEMBRANE\t0\np1\tsoluble\t20\np2\tsoluble\t0\n")
    for task, metric, expected in (("kind", "accuracy", 100), ("lysines", "r", 1)):
        status, _, (error,) = cabins(
            "evaluate", "--dataset", tmp_path, "--task", task, "--model", tmp_path / "m", "-o", tmp_path / "e"
        )
        assert (status, error.startswith("skipped:"), metrics_of(tmp_path / "e")[metric]) == (
            1,
            True,
            pytest.approx(expected),
        )


def test_relatives_share_a_fold_by_default(cabins, tmp_path):
    """Labels that only a relative can give away are at chance, unless the split is random."""
    parents = random_sequences(30, 80, 80)
    write(
        tmp_path / "sequences.fasta", fasta_of(parent[:at] + "W" + parent[at:] for parent in parents for at in range(4))
    )
    write(tmp_path / "proteins.tsv", "id\tcoin\n" + "".join(f"p{at}\t{at // 4 % 2}\n" for at in range(120)))

    def accuracy(*options):
        cabins("cv", "--dataset", tmp_path, "--task", "coin", "--codings", "aa2", *options, "-o", tmp_path / "out")
        return metrics_of(tmp_path / "out")["accuracy"]

    assert accuracy("--split", "random") > 95
    assert accuracy() < 75
    folds = [row["cv_fold"] for row in rows_of((tmp_path / "out/proteins.tsv").read_text())]
    assert all(len(set(folds[at : at + 4])) == 1 for at in range(0, 120, 4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "comment"], "proteins.csv, line 4: comment is 'see notes', among numbers"),
        (["--task", "knid"], "It has: binds, fold, kind, lysines, size"),
        (["--task", "kind", "--features", "profile"], "do not describe whole proteins"),
        (["--task", "binds", "--codings", "aa1"], "Codings describe whole proteins"),
        (["--task", "binds", "--classic", "--features", "esm2-35m"], "classic methods do not use"),
    ],
)
def test_what_cannot_be_a_task(cabins, folder, tmp_path, options, message):
    status, _, (error,) = cabins("cv", "--dataset", folder, *options, "-o", tmp_path)
    assert status == 2
    assert message in error


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.0", "0", "1", ""], ["1", "0", "1", None]),
        (["1,5", "-", "2e1", "\N{MINUS SIGN}3"], [1.5, None, 20, -3]),
        (["i", "I", "None", "n/a"], ["i", "I", "None", None]),
        (["yes", "no", "-", "yes "], ["yes", "no", None, "yes"]),
        (["+", "-", "-", "+"], ["+", "-", "-", "+"]),
        (["1000001", "1000002", "", ""], ["1000001", "1000002", None, None]),
        (["5", ">100", "7", "<1"], "among numbers"),
        (["1,200", "3,400", "5", "6"], "thousands or decimals"),
    ],
)
def test_cells_are_read_as_they_were_meant(tmp_path, cells, expected):
    ids = ["NA", "1e5", "=x", "sp|P1|A"]
    write(tmp_path / "sequences.fasta", "".join(f">{name} words\nMKV\n" for name in ids))
    write(
        tmp_path / "proteins.tsv",
        "id\tx\n" + "".join(f"{name}\t{cell}\n" for name, cell in zip(ids, cells, strict=True)),
    )
    dataset = load_dataset(str(tmp_path))
    if isinstance(expected, str):
        assert expected in dataset.problems["x"]
    else:
        assert [(protein.id, protein.traits.get("x")) for protein in dataset.proteins] == list(
            zip(ids, expected, strict=True)
        )


@pytest.mark.parametrize("shape", [(30, 50), (50, 8)], ids=["dual", "primal"])
def test_least_squares_is_scikit_learns_ridge(shape):
    random = np.random.default_rng(0)
    X, Y, weights = (
        random.normal(size=shape).astype("f"),
        random.normal(size=(shape[0], 3)),
        random.uniform(0.5, 2, shape[0]),
    )
    solver, is_held, ridge = LeastSquares(X, Y, weights), np.arange(len(X)) % 3 == 0, Ridge(0.5, fit_intercept=False)
    np.testing.assert_allclose(solver.weights(2), ridge.fit(X, Y, weights).coef_.T, atol=1e-4)
    expected = ridge.fit(X[~is_held], Y[~is_held], weights[~is_held]).predict(X[is_held])
    np.testing.assert_allclose(solver.held_out(is_held, 2), expected, atol=1e-4)


@pytest.mark.real_data
def test_ding_dubchak_beside_the_published_figures(cabins, tmp_path):
    cabins("train", "--dataset", "dd-train", "--task", "fold", "--classic", "-o", tmp_path / "m")
    assert (
        cabins("evaluate", "--dataset", "dd-test", "--task", "fold", "--model", tmp_path / "m", "-o", tmp_path)[0] == 0
    )
    metrics = metrics_of(tmp_path)
    assert metrics["accuracy"] > metrics["subsets"]["sequences that are not in dd-train"]["accuracy"] > 46
    assert len(rows_of((tmp_path / "fold_classes.tsv").read_text())) == 27
    assert "| 69.6 | published, as commonly cited" in (tmp_path / "tables.md").read_text()
