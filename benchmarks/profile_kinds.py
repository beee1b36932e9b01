"""The shipped ``profile`` model on each kind of profile, made from RS126's alignments. Needs psiblast and hhmake."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from Bio import AlignIO
from tools import show

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.download import fetch, files_under
from bioscripts.evaluate.bootstrap import figure_columns
from bioscripts.evaluate.held_out import apply_model
from bioscripts.evaluate.scored import Scored
from bioscripts.evaluate.setup import labelled_part
from bioscripts.io.inputs import read_profile
from bioscripts.io.matrices import MTX_COLUMNS
from bioscripts.io.profiles import BACKGROUND
from bioscripts.io.programs import run_program
from bioscripts.models.model import load_model
from bioscripts.protein import AMINO_ACIDS, Protein
from bioscripts.svm.resources import Resources, run_parallel

KINDS = ("pssm", "mtx", "afa", "a3m", "sto", "clustal", "hhm")
BLAST_COLUMNS, LAMBDA = 28, 0.3176


def write_mtx(protein: Protein, checkpoint: Path, path: Path) -> None:
    """PSI-BLAST's target frequencies as unrounded scores, which is what PSIPRED's profiles hold."""
    text = checkpoint.read_text().partition("freqRatios")[2]
    parts = np.array(re.findall(r"\{ (-?\d+), 10, (-?\d+) \}", text)[: BLAST_COLUMNS * len(protein)], float)
    frequencies = (parts[:, 0] * 10 ** parts[:, 1]).reshape(-1, BLAST_COLUMNS)[:, : len(MTX_COLUMNS)]
    background = [BACKGROUND[AMINO_ACIDS.index(aa)] if aa in AMINO_ACIDS else 1 for aa in MTX_COLUMNS]
    scores = np.where(frequencies > 0, 100 * np.log(frequencies / background + 1e-9) / LAMBDA, -100)
    np.savetxt(path, scores.round(), "%d", header=f"{len(protein)}\n{protein.sequence}" + "\n1.0e-03" * 12, comments="")


def write_kinds(protein: Protein, source: Path, folder: Path) -> None:
    paths = {kind: folder / f"{protein.id}.{kind}" for kind in (*KINDS, "fa", "checkpoint")}
    rows = [
        re.sub("[^A-Z]", "-", row.replace(",", "").strip())
        for row in re.findall(r"(?m)^seq_[^:]*:(.*)", source.read_text())
    ]
    for kind in ("afa", "a3m"):
        paths[kind].write_text(
            "".join(f">s{at}\n{row}\n" for at, row in enumerate([protein.sequence, *rows[1:]]) if row.strip("-"))
        )
    paths["fa"].write_text(f">s\n{protein.sequence}\n")
    AlignIO.convert(paths["afa"], "fasta", paths["sto"], "stockholm")
    AlignIO.convert(paths["afa"], "fasta", paths["clustal"], "clustal")
    run_program("hhmake", "-i", paths["a3m"], "-o", paths["hhm"])
    outputs = ("-out_ascii_pssm", paths["pssm"], "-out_pssm", paths["checkpoint"])
    run_program("psiblast", "-in_msa", paths["afa"], "-subject", paths["fa"], *outputs)
    write_mtx(protein, paths["checkpoint"], paths["mtx"])


def main() -> None:
    dataset, resources, rows = load_dataset("rs126"), Resources(), []
    with tempfile.TemporaryDirectory() as scratch:
        jobs = zip(dataset.proteins, fetch(files_under("rs126")).values(), strict=True)
        run_parallel(lambda job: write_kinds(*job, Path(scratch)), jobs, resources.thread_count())
        for kind in (*KINDS, "no profile"):
            model, proteins, figures = load_model("profile" if kind in KINDS else "sequence"), dataset.proteins, {}
            if kind in KINDS:
                proteins = [
                    replace(each, profile=read_profile(Path(scratch, f"{each.id}.{kind}")).profile) for each in proteins
                ]
            for task, label in (("ss", "ss3"), ("asa", "rsa")):
                held_out = apply_model(model, labelled_part(replace(dataset, proteins=proteins), task), task, resources)
                scored = Scored(held_out, held_out.decode())
                pair = scored.observed(label), scored.predicted[label]
                if task == "ss":
                    figures["q3"] = scored.bootstrap.percent(pair[0] == pair[1])
                else:
                    figures["r"] = scored.bootstrap.correlation(*pair)
            rows.append({"input": kind, **figure_columns(figures)})
    show("rs126", rows)


if __name__ == "__main__":
    main()
