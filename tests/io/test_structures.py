import gzip

import gemmi
import numpy as np
import pytest
from support import helix_pdb, rows_of, write

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.io.programs import run_program
from bioscripts.io.structures import PREAMBLE

pytestmark = pytest.mark.program("mkdssp")

SEQUENCE, OTHER = "MKVLAEELGRTAWDQFHNSY", "GSHAAQKLIEEWRDYFTNVM"


@pytest.fixture
def build(cabins, tmp_path):
    def run(files, *options):
        paths = [write(tmp_path / name, text) for name, text in files.items()]
        status, _, errors = cabins("dataset", "build", *paths, *options, "-o", tmp_path / "set")
        return ({each.id: each for each in load_dataset(str(tmp_path / "set")).proteins} if status < 2 else {}), errors

    return run


def states(protein):
    return "".join(state or "?" for state in protein.labels["ss3"])


def seqres(sequence):
    structure = gemmi.read_pdb_string(helix_pdb(sequence))
    structure.setup_entities()
    structure.entities[0].full_sequence = [residue.name for residue in structure[0][0]]
    return "".join(line for line in structure.make_pdb_string().splitlines(keepends=True) if line.startswith("SEQRES"))


def test_bare_atoms_mmcif_with_a_long_chain_id_and_dssp_output_agree(build, tmp_path):
    structure = gemmi.read_pdb_string(helix_pdb(SEQUENCE))
    structure.rename_chain("A", "AA")
    structure.setup_entities()
    dssp = run_program("mkdssp", "--output-format", "dssp", write(tmp_path / "x.pdb", PREAMBLE + helix_pdb(SEQUENCE)))
    files = {
        "a.pdb": helix_pdb(SEQUENCE).replace("\n", "\r\n"),
        "b.cif": structure.make_mmcif_document().as_string(),
        "c.dssp": dssp,
    }
    chains, errors = build(files)
    assert (list(chains), errors) == (["a_A", "b_AA", "c_A"], [])
    for chain in chains.values():
        assert (chain.sequence, states(chain)) == (SEQUENCE, "C" + "H" * 18 + "C")
        np.testing.assert_array_equal(chain.labels["rsa"], chains["c_A"].labels["rsa"])


def test_unresolved_residues_get_no_label_and_insertion_codes_count(build):
    numbers = [None, None, *map(str, range(3, 9)), "8A", "8B", None, None, *map(str, range(11, 19))]
    atoms = helix_pdb(SEQUENCE, numbers=numbers)
    chains, _ = build({"listed.pdb": seqres(SEQUENCE) + atoms, "bare.pdb": atoms}, "--disorder")
    listed, bare = chains["listed_A"], chains["bare_A"]
    assert (listed.sequence, listed.breaks) == (SEQUENCE, ())
    assert [state == "?" for state in states(listed)] == [number is None for number in numbers]
    assert np.isnan(listed.labels["rsa"]).tolist() == (listed.labels["disorder"] == "D").tolist()
    assert (bare.sequence, bare.breaks, states(bare)) == (
        SEQUENCE[2:10] + SEQUENCE[12:],
        (8,),
        states(listed).replace("?", ""),
    )


def test_accessibility_is_of_the_chain_alone_unless_asked(build):
    pair = helix_pdb(SEQUENCE) + "TER\n" + helix_pdb(OTHER, "B", shift=7)
    alone = build({"a.pdb": pair, "b.pdb": helix_pdb(SEQUENCE)})[0]
    np.testing.assert_array_equal(alone["a_A"].labels["rsa"], alone["b_A"].labels["rsa"])
    together = build({"a.pdb": pair}, "--whole-entry")[0]
    assert together["a_A"].labels["rsa"].sum() < 0.95 * alone["a_A"].labels["rsa"].sum()


@pytest.mark.parametrize(
    ("head", "scale", "is_predicted"),
    [
        ("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR X\n", 1, True),
        ("", 1, True),
        ("", 0.01, True),
        ("TITLE     SOLVED WITH AN ALPHAFOLD MODEL\nEXPDTA    X-RAY DIFFRACTION\n", 1, False),
    ],
)
def test_low_confidence_residues_of_predictions_are_left_out(build, head, scale, is_predicted):
    (chain,) = build({"a.pdb": head + helix_pdb(SEQUENCE, b_factors=scale * np.repeat([40, 90], 10))})[0].values()
    assert (chain.sequence, states(chain)[:10] == "?" * 10, "?" in states(chain)[10:]) == (
        SEQUENCE,
        is_predicted,
        False,
    )


def test_a_simulations_unnamed_chains_and_residue_names(build):
    first, second = helix_pdb(SEQUENCE, " ").replace("HIS", "HIE"), helix_pdb(OTHER, " ", shift=30)
    chains, (error,) = build({"a.pdb": f"{first}TER\n{second}", "b.pdb": first + second})
    assert {name: chain.sequence for name, chain in chains.items()} == {"a_A": SEQUENCE, "a_B": OTHER}
    assert "?" not in states(chains["a_A"])
    assert "b.pdb: chain A has two residues numbered 1" in error


def test_a_lost_chain_and_a_bad_file_are_named_and_the_rest_built(build):
    trace = helix_pdb(OTHER, "B", shift=30, atoms=["CA"])
    chains, errors = build({"a.pdb": helix_pdb(SEQUENCE) + "TER\n" + trace, "notes.txt": "hello\n"})
    assert list(chains) == ["a_A"]
    assert "chain B has no residue with a whole backbone" in errors[0]
    assert "notes.txt: has no atoms" in errors[1]
    assert build({"b.pdb": trace})[1][-1] == "error: No chain could be labelled."


def test_labels_that_a_user_has_edited_are_not_built_over(build, cabins, tmp_path):
    (tmp_path / "z.pdb.gz").write_bytes(gzip.compress(helix_pdb(SEQUENCE).encode()))
    assert cabins("dataset", "build", tmp_path / "z.pdb.gz", "-o", tmp_path / "set")[0] == 0
    table = tmp_path / "set/residues.tsv"
    assert rows_of(table.read_text())[0]["id"] == "z_A"
    write(table, table.read_text() + "\n")
    assert "would be overwritten" in build({"a.pdb": helix_pdb(OTHER)})[1][0]
