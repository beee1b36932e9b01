import csv
import json
import os
import pty
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import QUERY_PSSM, UBIQUITIN, rows_of, write

from bioscripts.io.files import FileNames
from bioscripts.io.tables import read_table
from bioscripts.models.results import Journal, Layout, Prediction
from bioscripts.protein import Protein
from bioscripts.report.predictions import write_predictions

SCORES = np.array([[0.03, 0.02, 0.95], [0.74, 0.05, 0.21], [0.8, 0.1, 0.1], [0.1, 0.75, 0.15]])
COLUMNS = {
    "ss3": np.array(list("CHHE")),
    **{f"p_{state}": SCORES[:, at] for at, state in enumerate("HEC")},
    "rsa": np.array([100.0, 50, 0, 10]),
    "asa": np.array([64.5, 118, 0, 20.1]),
    "p_disorder": np.array([0.9, 0.1, 0, 0]),
}
MADE_UP = Prediction(Protein("a,b;c", "AKVL"), "m", COLUMNS, {"fold": "a.1", "p_fold": 0.5})
LAYOUT = Layout(list(COLUMNS), ["fold", "p_fold"])


@pytest.mark.parametrize(
    ("name", "file", "lines"),
    [
        (
            "ss2",
            "a_b_c.ss2",
            [
                "# PSIPRED VFORMAT (PSIPRED layout, Cabins)",
                "",
                "   1 A C   0.950  0.030  0.020",
                "   2 K H   0.210  0.740  0.050",
            ],
        ),
        (
            "horiz",
            "a_b_c.horiz",
            ["# PSIPRED HFORMAT (PSIPRED layout, Cabins)", "", "Conf: 9576", "Pred: CHHE", "  AA: AKVL"],
        ),
        (
            "a3m",
            "a_b_c.a3m",
            [">ss_pred Cabins secondary structure", "CHHE", ">ss_conf Cabins confidence", "9576", ">a,b;c", "AKVL"],
        ),
        (
            "jalview",
            "annotations.jalview",
            [
                "JALVIEW_ANNOTATION",
                "SEQUENCE_REF\ta,b;c\t1",
                "NO_GRAPH\tStructure\tPredicted class\t|H|H|E|",
                "BAR_GRAPH\tConfidence\t0 to 9\t9|5|7|6|",
            ],
        ),
        (
            "gff3",
            "segments.gff3",
            [
                "##gff-version 3",
                "##sequence-region a%2Cb%3Bc 1 4",
                "a%2Cb%3Bc\tCabins\tintrinsically_unstructured_polypeptide_region\t1\t1\t0.900\t.\t.\tID=a%2Cb%3Bc.1",
                "a%2Cb%3Bc\tCabins\tpeptide_helix\t2\t3\t0.770\t.\t.\tID=a%2Cb%3Bc.2",
                "a%2Cb%3Bc\tCabins\tbeta_strand\t4\t4\t0.750\t.\t.\tID=a%2Cb%3Bc.3",
            ],
        ),
    ],
)
def test_layouts(tmp_path, name, file, lines):
    write_predictions([MADE_UP], [name], LAYOUT, tmp_path)
    assert (tmp_path / file).read_text().splitlines()[: len(lines)] == lines


def test_netsurfp_has_21_columns_on_tiens_scale(cabins, tmp_path):
    write_predictions([MADE_UP], ["netsurfp"], LAYOUT, tmp_path)
    first = next(csv.DictReader((tmp_path / "netsurfp.csv").read_text().splitlines()))
    assert (len(first), first["id"], first["n"], float(first["rsa"]), first["phi"]) == (21, "a_b;c", "1", 0.5, "")
    for row in csv.DictReader(cabins("predict", QUERY_PSSM, "--format", "CSV")[1].splitlines()):
        assert sum(float(row[f"p[q8_{state}]"]) for state in "GHI") == pytest.approx(float(row["p[q3_H]"]), abs=1e-5)


def test_horiz_counts_across_blocks(cabins):
    assert f"\n      {70:10d}{80:10d}\n" in cabins("predict", QUERY_PSSM, "--format", "horiz")[1]


@given(
    st.lists(
        st.text("aA-./\\'\"=<>%é", min_size=1, max_size=4) | st.sampled_from(["NA", "1e5", "CON", "x" * 300]),
        min_size=1,
        max_size=5,
        unique=True,
    )
)
def test_any_ids_survive_the_tables_and_get_safe_unique_files(tmp_path_factory, ids):
    folder = tmp_path_factory.mktemp("out")
    write_predictions(
        [replace(MADE_UP, protein=Protein(name, "AKVL")) for name in ids], ["json", "ss2"], LAYOUT, folder
    )
    proteins = [row for _, row in read_table(folder / "proteins.tsv", ["id"])]
    assert (
        [row["id"] for row in proteins]
        == ids
        == [each["id"] for each in json.loads((folder / "predictions.json").read_text())]
    )
    assert [row["id"] for _, row in read_table(folder / "residues.tsv", ["id"])][::4] == ids
    assert {f"{row['file']}.ss2" for row in proteins} == {path.name for path in folder.glob("[!.-]*.ss2")}
    assert len({row["file"].lower() for row in proteins}) == len(ids)


def test_file_names():
    assert list(map(FileNames(), ["sp|P1|A/2-9:x", "a", "A", "a_2", "../x"])) == [
        "sp_P1_A_2-9_x",
        "a",
        "A_2",
        "a_2_2",
        "_._x",
    ]


def test_the_journal_gives_back_what_it_took_until_the_settings_change(tmp_path):
    with Journal(tmp_path / "j") as journal:
        journal.begin("first", LAYOUT)
        journal.put(MADE_UP.protein, MADE_UP)
    with Journal(tmp_path / "j") as journal:
        assert journal.begin("first", LAYOUT) == 1
        kept = journal.get(MADE_UP.protein)
        np.testing.assert_equal((kept.model, kept.columns, kept.traits), ("m", COLUMNS, MADE_UP.traits))
        assert journal.get(Protein("a,b;c", "AKVI")) is None
        assert journal.begin("second", LAYOUT) == 0


@pytest.mark.parametrize("length", [1, 76, 5000])
def test_a_figure_has_a_bounded_size_and_the_colour_of_its_states(cabins, tmp_path, length):
    cabins(
        "predict",
        write(tmp_path / "a.fa", (UBIQUITIN * 70)[:length]),
        "--model=sequence",
        "--format=png",
        "-o",
        tmp_path,
    )
    with Image.open(tmp_path / "a.png") as image:
        assert image.height < 2500
        has_helix = (np.asarray(image.convert("RGB"))[80:] == (0xD5, 0x5E, 0)).all(axis=2).any()
    assert has_helix == any(row["ss3"] == "H" for row in rows_of((tmp_path / "residues.tsv").read_text()))


def test_a_terminal_gets_colours_but_not_the_escapes_of_an_id(tmp_path):
    ours, theirs = pty.openpty()
    fasta = write(tmp_path / "a.fa", f">a\x1b[2Jb\n{UBIQUITIN}\n")
    command = [sys.executable, "-m", "bioscripts", "predict", fasta, "--model=sequence"]
    subprocess.run(command, stdout=theirs, env=os.environ | {"NO_COLOR": ""}, check=True)
    shown = os.read(ours, 100_000).decode()
    assert all(part in shown for part in ("a?[2Jb", UBIQUITIN[:60], "\x1b[38;2;213;94;0mHH"))


def test_what_cannot_be_written_is_refused_first(cabins, tmp_path):
    a3m = write(tmp_path / "a.a3m", ">q\nMKV\n>b\nMRV\n")
    for options, message in (
        (["--format=a3m", "-o", tmp_path], "would be overwritten"),
        (["--format=png"], "Name a folder with -o"),
        (["--format=ss2", "--tasks=asa"], "needs secondary structure"),
    ):
        status, output, errors = cabins("predict", a3m, *options)
        assert (status, output, message in errors[0]) == (2, "", True)
    assert list(tmp_path.iterdir()) == [a3m]
