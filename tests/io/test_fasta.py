import bz2
import gzip

import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLE, helix_pdb, read_all, write

from bioscripts.errors import CabinsError, InputError
from bioscripts.io import files
from bioscripts.io.fasta import read_fasta


def read(path):
    skipped = []
    return {protein.id: protein.sequence for protein in read_all([path], skipped.append)}, list(map(str, skipped))


def test_agrees_with_biopython():
    with (EXAMPLE / "sequences.fasta").open() as stream:
        expected = {record.id: str(record.seq) for record in SeqIO.parse(stream, "fasta")}
    assert read(EXAMPLE / "sequences.fasta") == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        ">a\nMKVL\n>b\nGW\n",
        ">a my protein\r\nMK\r\nVL\r\n>b\r\nGW",
        ">a\rMKVL\r>b\rGW\r",
        "\ufeff>a\nMKVL\n\ufeff>b\nGW\n",
        "My proteins\n\n> a\n\nmkvl*\n\n; a comment\n  >b\tsecond\ngw\n\n",
        ">a\n   1 MK VL   4\n>b\nG\u00a0W\n",
        ">a\nMK--V.L\n>b\nGW\n>a\nMKVL\n",
    ],
)
def test_files_as_they_come(tmp_path, text):
    assert read(write(tmp_path / "proteins.txt", text)) == ({"a": "MKVL", "b": "GW"}, [])


@pytest.mark.parametrize(
    ("name", "compress"), [("a.fa.gz", gzip.compress), ("a.fa", gzip.compress), ("a.bz2", bz2.compress)]
)
def test_compressed(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress(b">a\nMKVL\n"))
    assert read(tmp_path / name) == ({"a": "MKVL"}, [])


def test_a_bare_sequence_is_named_after_its_file(tmp_path):
    assert read(write(tmp_path / "my protein.seq", "mkvl\ngw\n")) == ({"my_protein": "MKVLGW"}, [])


def test_odd_letters_are_kept_with_one_warning(tmp_path, caplog):
    assert read(write(tmp_path / "a.fa", ">a\nMUOBZJX\n>b\nMK*VX*\n"))[0] == {"a": "MUOBZJX", "b": "MKXVX"}
    assert [("U is read as C" in each, "stop sign" in each) for each in caplog.messages] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (">bad\n", "line 3: bad has no residues"),
        (">\nMK\n", "line 3: the header has no id"),
        (">P1;bad\nmy protein\nMK*\n", "line 3: P1;bad is a PIR record"),
        (">bad\nMK\nV@L\n", "line 5: bad has '@'"),
        (">bad\n" + "ATGGCGTTAACC" * 5 + "\n", "line 3: bad looks like DNA"),
        (">bad\n" + "MK" * 50_001 + "\n", "line 3: bad has 100,002 residues; the limit is 100,000"),
    ],
    ids=["empty", "no id", "PIR", "symbol", "DNA", "too long"],
)
def test_a_bad_record_is_named_and_the_rest_are_kept(tmp_path, record, message):
    proteins, (skipped,) = read(write(tmp_path / "a.fa", f">a\nMK\n{record}>poly\n{'GA' * 40}\n"))
    assert list(proteins) == ["a", "poly"]
    assert f"a.fa, {message}" in skipped


def test_one_id_on_two_sequences_is_refused_with_both_lines(tmp_path):
    with pytest.raises(InputError, match=r"line 3: a also names another sequence, at .*line 1"):
        read(write(tmp_path / "a.fa", ">a\nMK\n>a\nMR\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (">a\nMK\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(b">a\n" + b"MKVLAW" * 500)[:-12], "truncated"),
        (b"Dear colleague, here are the proteins.\n", "neither FASTA"),
        (b"MKVLAEELGVTGWW\n>b\nMK\n", "before the first header"),
    ],
    ids=["empty", "UTF-16", "gzip", "prose", "headless"],
)
def test_an_unusable_file_says_why(tmp_path, content, message):
    (tmp_path / "a.fa").write_bytes(content)
    proteins, (skipped,) = read(tmp_path / "a.fa")
    assert not proteins
    assert message in skipped


def test_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_TEXT", 1000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b">a\n" + b"MKVL\n" * 1000))
    with pytest.raises(InputError, match="limit of 1,000"):
        read_fasta(tmp_path / "a.gz")


@given(st.binary(max_size=200) | st.text(">aMKv*-. 1\n\r\t;é", max_size=60).map(str.encode))
def test_any_bytes_give_proteins_or_our_own_error(tmp_path, content):
    (tmp_path / "a.fa").write_bytes(content)
    try:
        proteins, skipped = read(tmp_path / "a.fa")
    except CabinsError:
        return
    assert proteins or skipped
    assert all(sequence.isascii() and sequence.isalpha() and sequence.isupper() for sequence in proteins.values())


def test_a_stray_file_does_not_cost_the_protein_of_its_name(tmp_path):
    write(tmp_path / "x.fa", ">x\nMKV\n")
    write(tmp_path / "x.log", "Search, failed!\n")
    assert read(tmp_path)[0] == {"x": "MKV"}


@pytest.mark.parametrize(
    "text",
    ["P12345\tMKIGAL\nQ9Y4C2\tDIRQAV\n", "SIINFEKLA\nGILGFVFTL\n", " 2 12\nHUMAN     MKIGALMKIGAL\n", helix_pdb("MKV")],
    ids=["table", "peptides", "phylip", "atoms"],
)
def test_several_things_without_headers_are_not_one_protein(tmp_path, text):
    proteins, (error,) = read(write(tmp_path / "a.txt", text))
    assert (proteins, "does not look like one sequence" in error) == ({}, True)
