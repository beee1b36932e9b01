import gzip

import numpy as np
import pytest
from Bio.PDB.DSSP import make_dssp_dict
from support import write

from bioscripts.datasets.download import fetch, files_under
from bioscripts.errors import InputError
from bioscripts.io.dssp import read_dssp
from bioscripts.io.programs import run_program
from bioscripts.protein import MAXIMUM_AREAS, residue_codes


def dssp_text(rows):
    count = sum(not residue.startswith("!") for _, _, residue, _, _ in rows)
    lines = [
        f"{count:5d}  1  0  0  0 TOTAL NUMBER OF RESIDUES, NUMBER OF CHAINS",
        "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC",
    ]
    for index, (number, chain, residue, state, area) in enumerate(rows, 1):
        lines.append(f"{index:5d}{number:>6}{chain} {residue:<2} {state}{'':17}{area:4d}      0, 0.0")
    return "\n".join(lines) + "\n"


ROWS = [
    ("52 ", "A", "A", "H", 55),
    ("52A", "A", "a", "P", 500),
    ("", " ", "!", " ", 0),
    ("60 ", "A", "G", " ", 0),
    ("", " ", "!*", " ", 0),
    ("1 ", " ", "X", "B", 10),
]


def test_breaks_cysteines_insertions_and_chains(tmp_path):
    (tmp_path / "a.dssp.gz").write_bytes(gzip.compress(dssp_text(ROWS).replace("\n", "\r\n").encode()))
    chains = read_dssp(tmp_path / "a.dssp.gz")
    assert [(name, each.sequence, each.breaks) for name, each in chains.items()] == [("A", "ACG", (2,)), ("_", "X", ())]
    assert chains["A"].labels["ss8"].tolist() == ["H", "C", "C"]
    np.testing.assert_allclose(chains["A"].labels["rsa"], [100 * 55 / 110.2, 100, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dssp_text(ROWS)[:-30], "line 8: the row is truncated"),
        ("\n".join(dssp_text(ROWS).splitlines()[:4]), "announces 4 residues and has 2"),
        (dssp_text([]), "no residues"),
        ("data_1ABC\n", "--output-format dssp"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_dssp(write(tmp_path / "a.dssp", text))


def backbone(torsions):
    """N, CA, C and O of each residue, from ideal bonds and the given phi and psi."""

    def place(a, b, c, length, angle, torsion):
        angle, torsion = np.radians([angle, torsion])
        along = (c - b) / np.linalg.norm(c - b)
        normal = np.cross(b - a, along)
        normal /= np.linalg.norm(normal)
        sideways = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
        return c + length * (np.sin(angle) * sideways - np.cos(angle) * along)

    n, ca, c = np.array([[0, 0, 0], [1.458, 0, 0], [2.009, 1.422, 0]])
    for phi, psi in torsions:
        yield n, ca, c, place(n, ca, c, 1.231, 120.5, psi + 180)
        n = place(n, ca, c, 1.329, 116.2, psi)
        ca = place(ca, c, n, 1.458, 121.7, 180)
        c = place(c, n, ca, 1.525, 111.2, phi)


@pytest.mark.program("mkdssp")
def test_real_mkdssp_on_an_ideal_helix_with_a_gap(tmp_path):
    lines = [f"{'HEADER    TEST':<50}01-JAN-00   XXXX", f"CRYST1{'    1.000' * 3}{'  90.00' * 3} P 1           1"]
    for number, atoms in enumerate(backbone([(-57, -47)] * 27), 1):
        for name, (x, y, z) in zip(("N", "CA", "C", "O"), atoms, strict=True) if not 12 < number < 16 else ():
            place = f"{x:8.3f}{y:8.3f}{z:8.3f}"
            lines.append(
                f"ATOM  {len(lines) - 1:5d}  {name:<3} GLY A{number:4d}    {place}  1.00  0.00           {name[0]}"
            )
    structure = write(tmp_path / "helix.pdb", "\n".join([*lines, "END", ""]))
    output = write(tmp_path / "helix.dssp", run_program("mkdssp", "--output-format", "dssp", structure))
    helix = read_dssp(output)["A"]
    assert (helix.sequence, helix.breaks) == ("G" * 24, (12,))
    assert "".join(helix.labels["ss8"]) == "CHHHHHHHHHHC" * 2


@pytest.mark.real_data
def test_agrees_with_biopython_on_real_files():
    for path in fetch(files_under("blind/blind_dssp_outputs")[:30]).values():
        (protein,), (found, keys) = read_dssp(path).values(), make_dssp_dict(path)
        assert "".join(protein.labels["ss8"]) == "".join(found[key][1] for key in keys).replace("-", "C")
        rsa = 100 * np.array([found[key][2] for key in keys]) / MAXIMUM_AREAS[residue_codes(protein.sequence)]
        np.testing.assert_allclose(protein.labels["rsa"], np.minimum(rsa, 100))
