"""Prediction from Python."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from .errors import CabinsError
from .io.fasta import parse_fasta
from .io.inputs import read_inputs
from .io.tables import RESIDUE_COLUMNS
from .models.prediction import load_models, pair_with_models, predict_all
from .report.predictions import PROTEIN_COLUMNS
from .svm.resources import Resources

__all__ = ["Predictions", "predict"]

Input = str | os.PathLike


class Predictions(NamedTuple):
    """The contents of ``residues.tsv`` and ``proteins.tsv``, unrounded."""

    residues: pd.DataFrame
    proteins: pd.DataFrame


def _is_sequence(given: Input) -> bool:
    # A file name has a dot, a slash or both letter cases, or else exists.
    return isinstance(given, str) and bool(re.fullmatch(r"[A-Z*\s-]+|[a-z*\s]+", given)) and not os.path.exists(given)  # noqa: PTH110


def predict(
    inputs: Input | Iterable[Input] | Mapping[str, str],
    model: str | Path | None = None,
    tasks: Sequence[str] = (),
    threads: int | None = None,
) -> Predictions:
    """Predict secondary structure and accessibility.

    Parameters
    ----------
    inputs
        A path, a sequence, a list of these, or a dictionary from id to sequence. A sequence in a list is
        named ``seq1``, ``seq2`` and so on, by its place.
    model
        A shipped model's name or a model file. By default, ``profile`` for a PSSM and else ``sequence``.
    tasks
        Some of ``ss`` and ``asa``. By default, all that the model has.

    A record that cannot be used gives a warning and is left out. If none can, `CabinsError` is raised.
    """
    if isinstance(inputs, Mapping):
        paths, named = [], {str(name): str(sequence) for name, sequence in inputs.items()}
    else:
        listed = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        paths = [Path(each) for each in listed if not _is_sequence(each)]
        named = {f"seq{place}": str(each) for place, each in enumerate(listed, 1) if _is_sequence(each)}
    skipped: list[CabinsError] = []
    lines = enumerate((line for name, sequence in named.items() for line in (f">{name}", sequence)), 1)
    records = parse_fasta(Path("sequences"), lines, skipped.append, False) if named else ()
    proteins = read_inputs(paths, skipped.append, records=records)
    models = load_models([model] if model else [], tasks.split(",") if isinstance(tasks, str) else tasks, proteins)
    pairs = pair_with_models(proteins, models, skipped.append)
    if not pairs:
        raise skipped[0] if skipped else CabinsError("There is nothing to predict.")
    for error in skipped:
        warnings.warn(f"Skipped: {error}", stacklevel=2)
    results = list(predict_all(pairs, Resources(threads).thread_count()))
    lengths = [len(each.protein) for each in results]
    residues = {
        "id": np.repeat(np.array([each.protein.id for each in results], object), lengths),
        "pos": np.concatenate([np.arange(1, length + 1) for length in lengths]),
        "aa": list("".join(each.protein.sequence for each in results)),
    }
    for name in RESIDUE_COLUMNS:
        residues[name] = np.concatenate(
            [each.columns.get(name, np.full(len(each.protein), np.nan)) for each in results]
        )
    summary = [(each.protein.id, len(each.protein), each.model) for each in results]
    return Predictions(pd.DataFrame(residues), pd.DataFrame(summary, columns=PROTEIN_COLUMNS))
