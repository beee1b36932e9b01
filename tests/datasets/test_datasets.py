import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLE, pssm_text, rows_of, write

from bioscripts.datasets.catalogue import READERS, load_dataset
from bioscripts.datasets.dataset import load_parsed, save_parsed
from bioscripts.datasets.folder import read_folder, write_folder
from bioscripts.datasets.names import DESCRIPTIONS
from bioscripts.errors import InputError
from bioscripts.protein import Protein
from bioscripts.tasks.residues import Residues

CLEAN = "id\tpos\taa\tss8\trsa\nNA\t1\tM\tC\t80.5\nNA\t2\tK\tB\t\nNA\t3\tV\t\t0\n"


def folder_with(tmp_path, table):
    write(tmp_path / "sequences.fasta", ">NA\nMKV\n")
    write(tmp_path / "residues.tsv", table)
    return tmp_path


def test_every_named_dataset_is_described():
    assert list(READERS) == list(DESCRIPTIONS)


def test_the_example_is_small_real_and_credited(example):
    assert 90 <= len(example.proteins) <= 130
    assert sum(path.stat().st_size for path in EXAMPLE.rglob("*") if path.is_file()) < 2_000_000
    assert all(protein.profile.kind == "pssm" for protein in example.proteins)
    assert {protein.id for protein in example.proteins} <= {
        row["id"] for row in rows_of((EXAMPLE / "entries.tsv").read_text())
    }


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        "\ufeffMy labels\r\n\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace("80.5", "80,5"),
        '"RSA", "ID", "Pos", "SS8"\n0, NA, 3.0, ?\n80.5%, "NA", 1, -\nNA, NA, 2, b\n,,,\n',
    ],
)
def test_tables_as_they_come(tmp_path, table):
    (protein,) = read_folder(folder_with(tmp_path, table)).proteins
    assert protein.labels["ss8"].tolist() == ["C", "B", ""]
    assert protein.labels["ss3"].tolist() == ["C", "E", ""]
    np.testing.assert_array_equal(protein.labels["rsa"], [80.5, np.nan, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NA\t2", "other\t2", "line 3: 'other' is not an id"),
        ("\t1\tM", "\t0\tM", "line 2: NA: pos is 0, but must run from 1 to 3"),
        ("2\tK", "2\tR", "line 3: NA: position 2 is R here and K"),
        ("2\tK", "1\tM", "line 3: NA: position 1 is also on line 2"),
        ("\tB\t", "\thelix\t", "line 3: NA: ss8 is 'HELIX'"),
        ("80.5", "-3", "line 2: NA: rsa is '-3'"),
        ("80.5", "0.805", "must be in percent"),
        ("80.5", "80\t5", "line 2: the row has 6 cells"),
        ("pos", "place", "no header line has the columns id, pos"),
    ],
)
def test_a_bad_table_names_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_folder(folder_with(tmp_path, CLEAN.replace(old, new)))


def test_the_rule_is_the_one_that_the_table_follows(tmp_path):
    assert read_folder(folder_with(tmp_path, "id,pos,ss3,ss8\nNA,1,C,B\n")).ss_rule == "classic"
    with pytest.raises(InputError, match="no known rule"):
        read_folder(folder_with(tmp_path, "id,pos,ss3,ss8\nNA,1,H,B\n"))


def test_a_wrong_profile_stops_the_dataset(tmp_path):
    (folder_with(tmp_path, CLEAN) / "profiles").mkdir()
    write(tmp_path / "profiles" / "NA.pssm", pssm_text("MKL", np.zeros((3, 20), int)))
    with pytest.raises(InputError, match=r"NA\.pssm: does not match .*sequences\.fasta: position 3"):
        read_folder(tmp_path)


@given(st.text("aN1e=+-@'\"%|/,;é", min_size=1, max_size=6), st.sets(st.integers(1, 3)))
def test_folders_round_trip_with_any_id(tmp_path, name, breaks):
    labels = {"ss3": np.array(["H", "", "E", "C"]), "rsa": np.array([0, 12.25, np.nan, 100])}
    write_folder(tmp_path, [Protein(name, "MKVL", labels=labels, breaks=tuple(sorted(breaks)))])
    (protein,) = read_folder(tmp_path).proteins
    assert (protein.id, protein.breaks) == (name, tuple(sorted(breaks)))
    np.testing.assert_equal(protein.labels, labels)
    assert rows_of((tmp_path / "residues.tsv").read_text())[0]["id"][0] not in "=+-@"


def test_a_parsed_dataset_is_the_same(example, tmp_path):
    save_parsed(example, tmp_path / "parsed.npz")
    for before, after in zip(example.proteins, load_parsed(tmp_path / "parsed.npz").proteins, strict=True):
        np.testing.assert_equal(
            {**vars(after), "profile": vars(after.profile)}, {**vars(before), "profile": vars(before.profile)}
        )


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "chains", "residues", "with_accessibility", "rule"),
    [
        ("cb513", 513, 84_119, 37_355, "classic"),
        ("rs126", 126, 23_348, 10_417, "modern"),
        ("rs126-psiblast", 114, 20_968, 10_049, "classic"),
        ("25pdb", 1329, 200_637, 87_529, "modern"),
        ("dssp-chains", 1770, 423_621, 423_621, "modern"),
        ("jpred", 1252, 204_615, 0, "jpred"),
        ("blind", 122, 19_610, 19_610, "modern"),
    ],
)
def test_named_datasets(name, chains, residues, with_accessibility, rule):
    dataset = load_dataset(name)
    every = Residues(dataset.proteins)
    rsa = every.labels("rsa")
    assert (len(dataset.proteins), len(every.labels("ss3")), np.isfinite(rsa).sum()) == (
        chains,
        residues,
        with_accessibility,
    )
    assert dataset.ss_rule == rule
    # Columns that had slipped against the sequence would lose these signals.
    if with_accessibility:
        assert np.nanmean(rsa[every.codes == 11]) > 2 * np.nanmean(rsa[every.codes == 9])  # lysine, isoleucine
    if dataset.proteins[0].profile:
        best = np.concatenate([protein.profile.scores.argmax(axis=1) for protein in dataset.proteins])
        assert (best == every.codes).mean() > 4 * (best[1:] == every.codes[:-1]).mean()


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "chains", "label", "count"),
    [
        ("cb513-modern", 511, "ss3", 83_427),
        ("ts115", 115, "ss8", 27_501),
        ("casp12", 20, "disorder", 6_801),
        ("dd-train", 311, "fold", 27),
        ("dd-test", 383, "fold", 27),
        ("edd", 3397, "fold", 27),
        ("scop40", 11_206, "fold", 1194),
        ("tape-test", 718, "fold", 136),
        ("deeploc-train", 1655, "location", 10),
        ("deeploc-test", 2768, "location", 10),
    ],
)
def test_modern_and_per_protein_sets_have_their_published_sizes(name, chains, label, count):
    dataset = load_dataset(name)
    assert len({protein.id for protein in dataset.proteins}) == chains
    if label in ("fold", "location"):
        assert len({protein.traits[label] for protein in dataset.proteins}) == count
    else:
        assert sum((protein.labels[label] != "").sum() for protein in dataset.proteins) == count
    if name == "dd-test":
        assert [len(ids) for ids in dataset.subsets["fold"].values()] == [383 - 49]
