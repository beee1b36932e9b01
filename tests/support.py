import csv
import io
import json
from pathlib import Path

import numpy as np
from Bio.SeqUtils import seq3

from bioscripts.io.inputs import Reading, read_inputs
from bioscripts.io.spool import Spool
from bioscripts.protein import AMINO_ACIDS

REPOSITORY = Path(__file__).resolve().parents[1]
EXAMPLE = REPOSITORY / "workflow" / "example"
QUERY_PSSM = min((EXAMPLE / "queries").glob("*.pssm"))
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def metrics_of(folder):
    return json.loads((folder / "metrics.json").read_text())


def read_all(paths, on_skip, **reading):
    with Spool() as spool:
        read_inputs(paths, spool, on_skip, Reading(**reading))
        return list(spool)


def random_sequences(count, shortest, longest, seed=0):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list(AMINO_ACIDS), random.integers(shortest, longest + 1))) for _ in range(count)]


def fasta_of(sequences):
    return "".join(f">p{number}\n{sequence}\n" for number, sequence in enumerate(sequences))


def write(path, text):
    path.write_bytes(text.encode())
    return path


def pssm_text(sequence, scores, width=4, tail=None, letters=AMINO_ACIDS):
    """A PSSM in PSI-BLAST's layout. By default each row has 60% A, 40% R and a weight of 0.75."""
    tail = f"{60:4d}{40:4d}{'   0' * 18}  1.20 0.75" if tail is None else tail
    header = "".join(f"{letter:>{width}}" for letter in letters) + "".join(f"{letter:>4}" for letter in letters)
    rows = [
        f"{position:5d} {residue}  " + "".join(f"{score:{width}d}" for score in row) + f" {tail}"
        for position, (residue, row) in enumerate(zip(sequence, scores, strict=True), 1)
    ]
    title = "Last position-specific scoring matrix computed, weighted observed percentages rounded down"
    footer = ["", "                      K         Lambda", "Standard Ungapped    0.1336     0.3176", ""]
    return "\n".join(["", title, " " * 9 + header, *rows, *footer])


def noisy_classes(rows, features=6, classes=2, seed=0):
    """Overlapping classes with curved borders, so that there are both free and bounded support vectors."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    score = X[:, 0] + np.sin(2 * X[:, 1]) + 0.5 * random.normal(size=rows)
    return X, np.searchsorted(np.quantile(score, np.linspace(0, 1, classes + 1)[1:-1]), score), score


def helix_pdb(sequence, chain="A", b_factors=None, shift=0.0, numbers=None, atoms=("N", "CA", "C", "O")):
    """Bare ATOM lines of an ideal alpha helix. `numbers` may hold insertion codes, and None leaves a residue out."""
    # Radius, angle and height of each atom; a residue turns by 100 degrees and rises by 1.5 ångströms.
    places = {"N": (1.56, -26.8, -0.92), "CA": (2.28, 0.0, 0.0), "C": (1.68, 27.1, 1.07), "O": (1.92, 20.6, 2.26)}
    lines = []
    for at, letter in enumerate(sequence):
        number = str(at + 1) if numbers is None else numbers[at]
        for atom in atoms if number else ():
            radius, angle, height = places[atom]
            turn, label = np.radians(angle + 100 * at), number if number[-1].isalpha() else f"{number} "
            position = f"{shift + radius * np.cos(turn):8.3f}{radius * np.sin(turn):8.3f}{height + 1.5 * at:8.3f}"
            b_factor = 0 if b_factors is None else b_factors[at]
            name = f"{atom:<3} {seq3(letter).upper()} {chain}{label:>5}"
            lines.append(f"ATOM  {len(lines) + 1:5d}  {name}   {position}  1.00{b_factor:6.2f}{atom[0]:>12}\n")
    return "".join(lines)
