import gzip

import numpy as np
import pytest
from Bio import AlignIO
from hypothesis import given
from hypothesis import strategies as st
from support import QUERY_PSSM, UBIQUITIN, read_all, rows_of, write

from bioscripts.io import alignments, profiles
from bioscripts.io.matrices import MTX_COLUMNS
from bioscripts.io.profiles import alignment_profile
from bioscripts.io.programs import run_program
from bioscripts.io.pssm import read_pssm
from bioscripts.protein import AMINO_ACIDS

ON_QUERY = ["MKVLAW", "MRILG-", "-KVFAW"]
ALIGNED = ">q\nMKV--LAW\n>b\nMRIGGLG-\n>c\n-KV--FAW\n"
SAME = {
    "a.a3m": ">q\nMKVLAW\n>b\nMRIggLG-\n>c\n-KVFAW\n",
    "a.A3M": "#6\t1\n>ss_pred\nCCHHHC\n>ss_conf\n987654\n>q\r\nMKV\r\nLAW\r\n\r\n>b\nMRIgg\nLG-\n>c\n-KVFAW\n\0",
    "a.a3m.txt": ">Consensus\nxkvxxw\n>q\nMKVLAW\n>b\nMRIggLG-\n>b\n-KVFAW",
    "a.a2m": ">q\nMKV..LAW\n>b\nMRIggLG-\n>c\n-KV..FAW\n",
    "a.afa": ALIGNED.lower(),
    "a.aln": "MKVLAW\nMRILG-\n-KVFAW\n",
    "a.sto": "# STOCKHOLM 1.0\n#=GF ID x\nq MKV..\nb MRIgg\n#=GR b PP 99999\nc -KV..\n\nq LAW\nb LG-\nc FAW\n//\n",
    "a.clw": "CLUSTAL W (1.83)\n\nq MKV-- 3\nb MRIGG 5\nc -KV-- 2\n   ::\n\nq LAW\nb LG-\nc FAW\n  :.*\n",
}


def read_one(path, **reading):
    (protein,) = read_all([path], pytest.fail, **reading)
    return protein


def assert_is_the_alignment(protein):
    assert (protein.id, protein.sequence) == ("a", "MKVLAW")
    np.testing.assert_array_equal(protein.profile.as_matrix(), alignment_profile(ON_QUERY).as_matrix())


@pytest.mark.parametrize("name", SAME)
def test_every_layout_gives_the_same_profile_zipped_or_not(tmp_path, name):
    assert_is_the_alignment(read_one(write(tmp_path / name, SAME[name])))
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(SAME[name].encode()))
    assert_is_the_alignment(read_one(tmp_path / f"{name}.gz"))


@pytest.mark.parametrize("layout", ["stockholm", "clustal"])
def test_what_biopython_writes(tmp_path, layout):
    AlignIO.convert(write(tmp_path / "in", ALIGNED), "fasta", tmp_path / "a.out", layout)
    assert_is_the_alignment(read_one(tmp_path / "a.out"))


def test_fasta_is_an_alignment_only_when_asked(tmp_path):
    path = write(tmp_path / "a.fasta", ALIGNED)
    assert [protein.id for protein in read_all([path], pytest.fail)] == ["q", "b", "c"]
    assert_is_the_alignment(read_one(path, input_format="afa"))


def test_a_users_consensus_is_the_query(tmp_path):
    assert read_one(write(tmp_path / "a.a3m", ">TPR_consensus\nAEAW\n>hit\nAE-Y\n")).sequence == "AEAW"
    assert read_one(write(tmp_path / "a.a3m", ">hit_consensus\nAEAW\n>hit\nAEAY\n")).sequence == "AEAY"


def test_the_querys_own_inserts_and_gaps(tmp_path):
    protein = read_one(write(tmp_path / "a.a3m", ">q\nMkV-L\n>b\nMIWF\n"), keeps_alignments=True)
    assert (protein.sequence, protein.alignment) == ("MKVL", ">b\nM-IF\n")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.a3m", ">q\nMKVL\n>b\nMKV\n", "line 3: b has 3 columns and the first sequence 4"),
        ("a.a3m", "#2,2\t1,1\n>q\nMKVL\n", "line 1: .* a complex"),
        ("a.a3m", ">q\nmkvl\n", "all lower case"),
        ("a.afa", ">q\nMK\n>b\nM$\n", r"line 3: b has '\$'"),
        ("a.sto", SAME["a.sto"][:-3], "truncated"),
        ("a.sto", SAME["a.sto"] * 2, "line 12: a second alignment"),
        ("a.clw", SAME["a.clw"].replace("c FAW\n", ""), "c has 5 columns"),
        ("a.hhm", "HHsearch 1.6\nLENG 3\n", "truncated"),
        ("a.mtx", "3\nMKV\n" + "1.0e-03\n" * 12, "announces 3 positions and has 0"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, text, message):
    skipped = []
    assert read_all([write(tmp_path / name, text)], skipped.append) == []
    with pytest.raises(Exception, match=message):
        raise skipped[0]


def test_depth_has_a_limit_and_blocks_change_nothing(tmp_path, monkeypatch):
    expected = alignment_profile(ON_QUERY * 5).as_matrix()
    monkeypatch.setattr(profiles, "CELLS_AT_ONCE", 7)
    np.testing.assert_allclose(alignment_profile(ON_QUERY * 5).as_matrix(), expected, atol=1e-6)
    monkeypatch.setattr(alignments, "DEEPEST", 2)
    skipped = []
    read_all([write(tmp_path / "a.a3m", SAME["a.a3m"])], skipped.append)
    assert "line 5: past the limit" in str(skipped[0])


def mtx_text(protein):
    scores = protein.profile.scores
    rows = [[100 * row[AMINO_ACIDS.index(aa)] if aa in AMINO_ACIDS else -32768 for aa in MTX_COLUMNS] for row in scores]
    return (
        f"{len(protein)}\n{protein.sequence}\n"
        + "2.670000e-03\n" * 12
        + "".join("  ".join(map(str, map(int, row))) + "\n" for row in rows)
    )


def test_an_mtx_predicts_as_its_pssm_does(cabins, tmp_path):
    path = write(tmp_path / f"{QUERY_PSSM.stem}.mtx", mtx_text(read_pssm(QUERY_PSSM)))
    assert cabins("predict", path) == cabins("predict", QUERY_PSSM)


def family(depth=40):
    """Ubiquitin, and relatives that draw each residue from its BLOSUM62 row."""
    random, odds = (
        np.random.default_rng(0),
        np.exp2(profiles.sequence_profile(UBIQUITIN).scores / 2) * profiles.BACKGROUND,
    )
    rows = ["".join(random.choice(list(AMINO_ACIDS), p=row / row.sum()) for row in odds) for _ in range(depth)]
    return "".join(f">s{at}\n{row}\n" for at, row in enumerate([UBIQUITIN, *rows]))


@pytest.mark.program("hhmake")
def test_hhmakes_profile_agrees_with_ours_and_it_reads_our_a3m(cabins, tmp_path):
    a3m = write(tmp_path / "a.a3m", family())
    assert cabins("predict", a3m, "--format", "a3m", "-o", tmp_path / "out")[0] == 0
    run_program("hhmake", "-i", tmp_path / "out/a.a3m", "-o", tmp_path / "a.hhm")
    theirs, ours = read_one(tmp_path / "a.hhm"), read_one(a3m)
    assert ">ss_pred" in (tmp_path / "a.hhm").read_text()
    assert theirs.sequence == UBIQUITIN
    assert np.corrcoef(theirs.profile.scores.ravel(), ours.profile.scores.ravel())[0, 1] > 0.95


@pytest.mark.program("psiblast")
def test_psiblast_scores_an_alignment_as_we_do(tmp_path):
    afa, subject = write(tmp_path / "a.afa", family()), write(tmp_path / "s.fa", f">s\n{UBIQUITIN}\n")
    run_program("psiblast", "-in_msa", afa, "-subject", subject, "-out_ascii_pssm", tmp_path / "a.pssm")
    assert (
        np.corrcoef(read_one(tmp_path / "a.pssm").profile.scores.ravel(), read_one(afa).profile.scores.ravel())[0, 1]
        > 0.93
    )


@pytest.mark.program("psiblast")
def test_a_database_is_searched_once_for_each_query(cabins, tmp_path, monkeypatch):
    run_program(
        "makeblastdb", "-dbtype", "prot", "-in", write(tmp_path / "all.fa", family()), "-out", tmp_path / "db/x"
    )
    db = (tmp_path / "db").rename(tmp_path / "my db") / "x"
    fasta = write(tmp_path / "a.fa", f">hit\n{UBIQUITIN}\n>orphan\nXXXXXXX\n>hit2\n{UBIQUITIN[5:]}\n")
    status, _, (_, warning) = cabins("predict", fasta, "--db", db, "-o", tmp_path / "out")
    proteins = rows_of((tmp_path / "out/proteins.tsv").read_text())
    assert (status, [row["model"] for row in proteins]) == (0, ["profile", "sequence", "profile"])
    assert "orphan has no hits" in warning
    assert "no hits" in proteins[1]["note"]
    monkeypatch.setattr("bioscripts.io.psiblast.atomic_path", lambda _: pytest.fail("searched again"))
    assert cabins("predict", fasta, "--db", db)[1] == (tmp_path / "out/residues.tsv").read_text()
    monkeypatch.undo()
    db.with_suffix(".psq").unlink()
    status, _, errors = cabins("predict", write(fasta, ">new\nMKVLAAGIW\n"), "--db", db, "-o", tmp_path / "out")
    assert status == 2
    assert "psiblast failed with exit code" in errors[-1]
    assert rows_of((tmp_path / "out/proteins.tsv").read_text()) == proteins
    assert "not a BLAST protein database" in cabins("predict", fasta, "--db", tmp_path / "all.fa")[2][0]


@given(st.sampled_from([*SAME, "a.mtx", "a.hhm"]), st.data())
def test_a_damaged_file_gives_a_result_or_our_own_error(tmp_path, name, data):
    row = "\t".join(["4322"] * 20)
    others = {
        "a.mtx": "1\nM\n" + "2.6e-03\n" * 12 + "5 " * 28,
        "a.hhm": f"HHsearch 1.6\nLENG 1\nHMM {' '.join(AMINO_ACIDS)}\nM->M\n0\n"
        f"M 1 {row} 1\n0 * * * * * * 2000 0 0\n//\n",
    }
    text, skipped = (SAME | others)[name], []
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 9))
    damaged = text[:at] + data.draw(st.text(">#/.-*aM 9\n\0é", max_size=3)) + text[at + cut :]
    proteins = read_all([write(tmp_path / name, damaged)], skipped.append)
    assert proteins or skipped
    for protein in (protein for protein in proteins if protein.profile):
        assert protein.profile.scores.shape == (len(protein), 20)
        assert np.isfinite(protein.profile.as_matrix()).all()
