import subprocess
import sys

import numpy as np
import pytest
from support import EXAMPLE, QUERY_PSSM, UBIQUITIN, rows_of, write

import bioscripts
from bioscripts.io.pssm import read_pssm
from bioscripts.protein import reduce_states


def test_a_pssm_is_predicted_straight_away(cabins):
    status, output, errors = cabins("predict", QUERY_PSSM)
    assert (status, errors) == (0, [])
    assert output.split("\n")[0].split("\t") == [
        "id",
        "pos",
        "aa",
        "ss3",
        "p_H",
        "p_E",
        "p_C",
        "ss8",
        "rsa",
        "asa",
        "p_disorder",
    ]
    rows = rows_of(output)
    assert "".join(row["aa"] for row in rows) == read_pssm(QUERY_PSSM).sequence
    for position, row in enumerate(rows, 1):
        probabilities = {state: float(row[f"p_{state}"]) for state in "HEC"}
        assert (row["id"], row["pos"], row["p_disorder"]) == (QUERY_PSSM.stem, str(position), "")
        assert sum(probabilities.values()) == pytest.approx(1, abs=0.002)
        assert probabilities[row["ss3"]] == max(probabilities.values())
        assert reduce_states(np.array([row["ss8"]]), "modern") == row["ss3"]
        assert 0 <= float(row["rsa"]) <= 100
        if row["aa"] == "A":
            assert float(row["asa"]) == pytest.approx(1.102 * float(row["rsa"]), abs=0.06)


def test_each_protein_gets_the_model_that_suits_it(cabins, tmp_path):
    fasta = write(tmp_path / "a.fa", f">sp|P1|A/2-9:x ubiquitin\n{UBIQUITIN}\n>=one\nM\n")
    assert cabins(
        "predict",
        fasta,
        QUERY_PSSM,
        "-o",
        tmp_path / "out",
        "--tasks",
        "asa",
        "--model",
        "profile",
        "--model",
        "sequence",
    ) == (0, "", [])
    proteins = [tuple(row.values()) for row in rows_of((tmp_path / "out/proteins.tsv").read_text())]
    assert proteins[:2] == [("sp|P1|A/2-9:x", "76", "sequence"), ("'=one", "1", "sequence")]
    assert proteins[2][2] == "profile"
    assert {(bool(row["ss3"]), bool(row["rsa"])) for row in rows_of((tmp_path / "out/residues.tsv").read_text())} == {
        (False, True)
    }


def test_a_result_is_the_same_alone_or_among_others(cabins):
    alone = cabins("predict", QUERY_PSSM, "--threads", "1")[1].split("\n", 1)[1]
    assert alone in cabins("predict", EXAMPLE / "profiles", QUERY_PSSM)[1]


def test_a_truncated_pssm_gets_one_line(cabins, tmp_path):
    cut = write(tmp_path / "cut.pssm", "".join(QUERY_PSSM.read_text().splitlines(keepends=True)[:30]))
    status, output, (error,) = cabins("predict", cut, write(tmp_path / "a.fa", ">cut\nMKV\n"), "-o", tmp_path / "out")
    assert (status, output) == (2, "")
    assert error.startswith(f"error: {cut}, line 30: truncated")
    assert not (tmp_path / "out").exists()


def test_a_pssm_that_disagrees_with_its_fasta_gets_one_line(cabins, tmp_path):
    fasta = write(tmp_path / "a.fa", f">{QUERY_PSSM.stem}\nW{read_pssm(QUERY_PSSM).sequence[1:]}\n")
    status, _, (error,) = cabins("predict", fasta, QUERY_PSSM)
    assert status == 2
    assert error.startswith(f"error: {QUERY_PSSM}: does not match its sequence in {fasta}: position 1 ")


def test_a_bad_record_gives_status_1_and_the_rest(cabins, tmp_path):
    fasta = write(tmp_path / "a.fa", f">good\nMKV\n>dna\n{'ACGT' * 10}\n")
    status, output, (error,) = cabins("predict", fasta, "--model", "sequence")
    assert (status, len(rows_of(output))) == (1, 3)
    assert error.startswith("skipped:")
    assert len(rows_of(cabins("predict", fasta, "--model", "sequence", "--allow-nucleotides")[1])) == 43


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.fa"], "missing.fa: No such file"),
        ([QUERY_PSSM, "--model", "profil"], "neither a model file nor one of: profile, sequence"),
        ([QUERY_PSSM, "--model", QUERY_PSSM], "not a Cabins model file"),
        ([EXAMPLE / "queries/queries.fasta", "--model", "profile"], "--model sequence"),
        ([QUERY_PSSM, "-o", QUERY_PSSM / "out"], "Not a directory"),
    ],
)
def test_nothing_can_be_done(cabins, arguments, message):
    status, output, errors = cabins("predict", *arguments)
    assert (status, output) == (2, "")
    assert message in errors[0]


def test_a_failure_leaves_earlier_results_whole(cabins, tmp_path, monkeypatch):
    cabins("predict", QUERY_PSSM, "-o", tmp_path)
    before = {path: path.read_text() for path in tmp_path.iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("bioscripts.report.formats.own.residue_lines", full_disk)
    assert cabins("predict", QUERY_PSSM, "-o", tmp_path) == (2, "", ["error: No space left on device."])
    assert {path: path.read_text() for path in tmp_path.glob("[!.]*")} == before
    monkeypatch.undo()
    assert cabins("predict", QUERY_PSSM, "-o", tmp_path)[0] == 0
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_standard_input_and_no_slow_imports():
    command = [sys.executable, "-X", "importtime", "-m", "bioscripts", "predict", "-", str(QUERY_PSSM)]
    command += ["--model=profile", "--model=sequence"]
    done = subprocess.run(command, input="mkvl\n", capture_output=True, text=True, check=True)
    assert [row["id"] for row in rows_of(done.stdout)[:4]] == ["stdin"] * 4
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"sklearn", "numba", "pandas", "scipy", "onnxruntime", "matplotlib"}


@pytest.mark.esm
def test_python_gives_the_same_as_the_command(cabins):
    residues, proteins = bioscripts.predict([UBIQUITIN, QUERY_PSSM])
    assert proteins.id.tolist() == ["seq1", QUERY_PSSM.stem]
    rows, ours = rows_of(cabins("predict", QUERY_PSSM)[1]), residues[residues.id == QUERY_PSSM.stem]
    assert list(ours) == list(rows[0])
    assert ours.ss8.tolist() == [row["ss8"] for row in rows]
    np.testing.assert_allclose(ours.rsa, [float(row["rsa"]) for row in rows], atol=0.006)


def test_python_warns_of_skipped_records_and_raises_if_none_is_left():
    with pytest.warns(UserWarning, match="empty has no residues"):
        assert bioscripts.predict({"a": "mkv", "empty": float("nan")}, "sequence").residues.aa.tolist() == [
            "M",
            "K",
            "V",
        ]
    with pytest.raises(bioscripts.CabinsError, match="No such file"):
        bioscripts.predict("missing.fasta")


def test_a_folder_may_be_both_input_and_output(cabins, tmp_path):
    write(tmp_path / "a.fa", UBIQUITIN)
    command = ["predict", tmp_path, "-o", tmp_path, "--model=sequence"]
    assert cabins(*command, "--format=jalview,a3m") == cabins(*command, "--format=jalview,a3m") == (0, "", [])
    assert "annotations.jalview, jalview.fasta, from an earlier run" in cabins(*command)[2][0]
