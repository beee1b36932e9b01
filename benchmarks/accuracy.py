"""The shipped window models on the blind set, beside reprof on the same PSSMs. Needs Debian's reprof."""

import tempfile
import time
from pathlib import Path

import numpy as np
from tools import show

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.download import fetch, files_under
from bioscripts.evaluate.bootstrap import Bootstrap, figure_columns
from bioscripts.evaluate.held_out import apply_model
from bioscripts.io.programs import run_program
from bioscripts.models.model import load_model
from bioscripts.protein import MAXIMUM_AREAS, Protein
from bioscripts.svm.resources import Resources, run_parallel
from bioscripts.tasks.residues import Residues


def reprof(pssm: Path, protein: Protein) -> list[list[str]]:
    """Its row for each residue. These PSSMs also have a row for each chain break."""
    with tempfile.TemporaryDirectory() as scratch:
        run_program("reprof", "--input", pssm, "--out", Path(scratch, "out"))
        rows = [line.split("\t") for line in Path(scratch, "out").read_text().splitlines()]
    breaks = {position + count for count, position in enumerate(protein.breaks, 1)}
    return [row for row in rows if row[0].isdigit() and int(row[0]) not in breaks]


def main() -> None:
    dataset, resources = load_dataset("blind"), Resources()
    residues, files = Residues(dataset.proteins), fetch(files_under("blind/blind_pssm"))
    pssms = [files[f"blind/blind_pssm/{protein.id}.pssm"] for protein in dataset.proteins]
    predictions = {
        f"Cabins, {name}": {
            **apply_model(load_model(name), dataset, "ss", resources).decode(),
            **apply_model(load_model(name), dataset, "asa", resources).decode(),
        }
        for name in ("profile", "sequence")
    }
    started = time.perf_counter()
    found = run_parallel(lambda job: reprof(*job), zip(pssms, dataset.proteins, strict=True), resources.thread_count())
    rows = [row for protein in found for row in protein]
    middle = time.perf_counter()
    run_program("cabins", "predict", *pssms)
    print(f"Seconds for {len(pssms)} PSSMs: reprof {middle - started:.1f}, Cabins {time.perf_counter() - middle:.1f}\n")
    # reprof's relative values are on another scale, so go by its areas.
    areas = np.array([float(row[7]) for row in rows])
    predictions["reprof"] = {
        "ss3": np.array([row[2].replace("L", "C") for row in rows]),
        "rsa": np.minimum(100 * areas / MAXIMUM_AREAS[residues.codes], 100),
    }
    bootstrap, table = Bootstrap(residues.chains, seed=0), []
    for method, columns in predictions.items():
        figures = {
            **{
                f"q{n}": bootstrap.percent(columns[f"ss{n}"] == residues.labels(f"ss{n}"))
                for n in "38"
                if f"ss{n}" in columns
            },
            "mae": bootstrap.mean(np.abs(columns["rsa"] - residues.labels("rsa"))),
            "r": bootstrap.correlation(columns["rsa"], residues.labels("rsa")),
        }
        table.append({"method": method, **figure_columns(figures)})
    show("blind", table)


if __name__ == "__main__":
    main()
