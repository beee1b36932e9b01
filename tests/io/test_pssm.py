import gzip
from pathlib import Path

import numpy as np
import pytest
from Bio.Align import substitution_matrices
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import QUERY_PSSM, UBIQUITIN, pssm_text, read_all, write

from bioscripts.errors import CabinsError, InputError
from bioscripts.io.files import file_id
from bioscripts.io.programs import run_program
from bioscripts.io.psiblast import search_psiblast
from bioscripts.io.pssm import read_pssm
from bioscripts.protein import AMINO_ACIDS

SCORES = np.arange(60).reshape(3, 20) % 23 - 12


@given(
    arrays(int, (3, 20), elements=st.integers(-16, 13)), st.sampled_from([3, 4]), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_scores_survive_any_width_and_line_ending(tmp_path, scores, width, ending):
    protein = read_pssm(write(tmp_path / "a.pssm", pssm_text("MKV", scores, width).replace("\n", ending)))
    assert (protein.id, protein.sequence, protein.profile.kind) == ("a", "MKV", "pssm")
    np.testing.assert_array_equal(protein.profile.scores, scores)
    np.testing.assert_allclose(protein.profile.indel, 0.75)
    np.testing.assert_allclose(protein.profile.entropy, -(0.6 * np.log(0.6) + 0.4 * np.log(0.4)) / np.log(20), 1e-5)


def test_gzipped(tmp_path):
    (tmp_path / "a.pssm.gz").write_bytes(gzip.compress(QUERY_PSSM.read_bytes()))
    np.testing.assert_array_equal(
        read_pssm(tmp_path / "a.pssm.gz").profile.scores, read_pssm(QUERY_PSSM).profile.scores
    )


@pytest.mark.parametrize(
    ("tail", "kind"), [("", "scores"), ("   5" * 20 + "  0.35 inf", "pssm"), ("   0" * 20 + " 0 0", "pssm")]
)
def test_odd_tails_stay_finite(tmp_path, caplog, tail, kind):
    text = pssm_text("MKV", SCORES, tail=tail).replace(" -12", "  -I")
    profile = read_all([write(tmp_path / "a.pssm", text)], pytest.fail)[0].profile
    assert profile.kind == kind
    np.testing.assert_array_equal(profile.scores, np.where(SCORES == -12, -16, SCORES))
    assert np.isfinite([profile.indel, profile.entropy]).all()
    assert ("no relatives" in caplog.text) == tail.endswith("0 0")


def test_column_order_comes_from_the_header(tmp_path):
    letters = sorted(AMINO_ACIDS)
    rows = [
        f"{at} {residue} " + " ".join(str(row[AMINO_ACIDS.index(each)]) for each in letters)
        for at, (residue, row) in enumerate(zip("MKV", SCORES, strict=True))
    ]
    text = "\n".join(["Query profile of sequence 0", "Pos Cns " + " ".join(letters), *rows])
    np.testing.assert_array_equal(read_pssm(write(tmp_path / "a.pssm", text)).profile.scores, SCORES)


@given(st.data())
def test_truncation_anywhere_before_the_footer_is_refused(tmp_path, data):
    text = QUERY_PSSM.read_text()
    with pytest.raises(InputError, match=r"cut\.pssm.*truncated"):
        read_pssm(write(tmp_path / "cut.pssm", text[: data.draw(st.integers(0, text.index("Lambda")))]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:5], "line 5: truncated after position 2"),
        (lambda lines: lines[:4] + lines[5:], "line 5: position 3 stands where 2 should"),
        (lambda lines: lines + lines, "a second PSSM"),
        (
            lambda lines: [line.replace("-11", "abc") for line in lines],
            "line 4: the row is truncated, or holds something",
        ),
        (lambda lines: [line.replace("-11", "nan") for line in lines], "line 4: a score is not a number"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, damage, message):
    with pytest.raises(InputError, match=message):
        read_pssm(write(tmp_path / "a.pssm", "\n".join(damage(pssm_text("MKV", SCORES).splitlines()))))


@pytest.mark.parametrize(
    ("sequence", "message"), [("MRV", "position 2 is K here and R there"), ("MKVL", "3 positions and the sequence 4")]
)
def test_a_profile_that_disagrees_with_its_fasta_is_skipped(tmp_path, sequence, message):
    paths = [write(tmp_path / "all.fa", f">a\n{sequence}\n"), write(tmp_path / "a.pssm", pssm_text("MKV", SCORES))]
    skipped = []
    assert read_all(paths, skipped.append) == []
    assert all(part in str(skipped[0]) for part in ("a.pssm", "all.fa", message))


def test_a_profile_pairs_with_its_record_and_keeps_rare_letters(tmp_path):
    write(tmp_path / "all.fa", ">b\nGW\n>NP_1.2\nMUB\n")
    write(tmp_path / "NP_1.2.pssm", pssm_text("MXX", SCORES))
    proteins = read_all([tmp_path], pytest.fail)
    assert [(each.id, each.sequence, bool(each.profile)) for each in proteins] == [
        ("b", "GW", False),
        ("NP_1.2", "MUB", True),
    ]


@pytest.mark.parametrize("name", ["p.1.pssm", "p.1.PSSM.gz", "p.1.fasta.pssm", "p.1.pssm.txt", "p.1.ascii.pssm"])
def test_id_is_the_name_without_extensions(name):
    assert file_id(Path("folder", name)) == "p.1"


@pytest.mark.program("psiblast")
def test_real_psiblast(tmp_path):
    relatives = [UBIQUITIN, UBIQUITIN.replace("K", "R"), UBIQUITIN.replace("E", "D")]
    fasta = write(tmp_path / "db", "".join(f">s{at}\n{each}\n" for at, each in enumerate(relatives)))
    run_program("makeblastdb", "-dbtype", "prot", "-in", fasta)
    protein = read_pssm(search_psiblast(UBIQUITIN, fasta, tmp_path / "cache"))
    assert protein.sequence == UBIQUITIN
    blosum = substitution_matrices.load("BLOSUM62")
    expected = [[blosum[residue][other] for other in AMINO_ACIDS] for residue in UBIQUITIN]
    assert np.corrcoef(protein.profile.scores.ravel(), np.ravel(expected))[0, 1] > 0.9
    assert ((protein.profile.entropy > 0) == [residue in "KE" for residue in UBIQUITIN]).all()
    assert search_psiblast("WCWCHHPWCMWCHYW", fasta, tmp_path / "cache") is None
    with pytest.raises(CabinsError, match=r"psiblast failed with exit code \d.*database"):
        search_psiblast("MKVL", tmp_path / "missing", tmp_path / "cache")
    assert len(list((tmp_path / "cache").iterdir())) == 2
