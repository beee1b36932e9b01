"""The files that ``predict`` writes."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TextIO

from ..errors import InputError
from ..io.files import atomic_path, numbered_lines
from ..io.tables import header_line, residue_lines, text_cell
from ..models.prediction import Prediction

__all__ = ["PROTEIN_COLUMNS", "protect_labels", "write_predictions", "write_residues"]

PROTEIN_COLUMNS = ("id", "length", "model")


def protect_labels(folder: Path, dataset: Path | None = None) -> None:
    """A dataset folder has the same file names as a result, so results must not be written into one."""
    if not any(folder.glob("sequences.fasta*")) or not any(folder.glob("residues.tsv*")):
        return
    proteins = folder / "proteins.tsv"
    header = [line for _, line in islice(numbered_lines(proteins), 1)] if proteins.exists() else []
    is_earlier_result = header == ["\t".join(PROTEIN_COLUMNS)]
    if not is_earlier_result or (dataset and dataset.resolve() == folder.resolve()):
        raise InputError(folder, "is a dataset folder, whose labels would be overwritten. Choose another for -o.")


def write_residues(predictions: Iterable[Prediction], stream: TextIO) -> list[str]:
    """Write ``residues.tsv`` as results arrive. Returns the lines of ``proteins.tsv``."""
    lines = ["\t".join(PROTEIN_COLUMNS) + "\n"]
    stream.write(header_line())
    for each in predictions:
        stream.write(residue_lines(each.protein, each.columns))
        lines.append(f"{text_cell(each.protein.id)}\t{len(each.protein)}\t{text_cell(each.model)}\n")
    return lines


def write_predictions(predictions: Iterable[Prediction], folder: Path) -> None:
    """Neither file is replaced until both are complete."""
    with atomic_path(folder / "proteins.tsv") as proteins, atomic_path(folder / "residues.tsv") as residues:
        with residues.open("w", encoding="utf-8") as stream:
            lines = write_residues(predictions, stream)
        proteins.write_text("".join(lines), encoding="utf-8")
