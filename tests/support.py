import csv
import io
from pathlib import Path

import numpy as np

from bioscripts.protein import AMINO_ACIDS

REPOSITORY = Path(__file__).resolve().parents[1]
EXAMPLE = REPOSITORY / "workflow" / "example"
QUERY_PSSM = min((EXAMPLE / "queries").glob("*.pssm"))
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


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
