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
from .io.inputs import Reading, read_inputs
from .io.spool import Spool
from .models.prediction import Job, Request
from .models.results import Layout, Prediction
from .protein import task_names
from .report.formats.own import protein_columns, residue_columns, summary

__all__ = ["Predictions", "predict"]

Input = str | os.PathLike


class Predictions(NamedTuple):
    """The contents of ``residues.tsv`` and ``proteins.tsv``, unrounded."""

    residues: pd.DataFrame
    proteins: pd.DataFrame


def _is_sequence(given: Input) -> bool:
    # A file name has a dot, a slash or both letter cases, or else exists. None has a long run of letters.
    if isinstance(given, str) and (re.search("[A-Za-z]{60}", given) and "/" not in given):
        return True
    return isinstance(given, str) and bool(re.fullmatch(r"[A-Z*\s-]+|[a-z*\s]+", given)) and not os.path.exists(given)  # noqa: PTH110


def predict(
    inputs: Input | Iterable[Input] | Mapping[str, str],
    model: str | Path | None = None,
    tasks: Sequence[str] = (),
    threads: int | None = None,
    db: Input | None = None,
    input_format: str | None = None,
) -> Predictions:
    """Predict structure, accessibility and disorder of each residue, and fold and location of each protein.

    Parameters
    ----------
    inputs
        A path, a sequence, a list of these, or a dictionary from id to sequence. A sequence in a list is
        named ``seq1``, ``seq2`` and so on, by its place.
    model
        A shipped model's name or a model file. By default, ``profile`` for a profile and else ``balanced``.
    tasks
        Such as ``ss``, ``asa``, ``disorder``, ``fold`` and ``location``. By default, all that the model has.
    db
        A BLAST database in which ``psiblast`` looks for a profile of each sequence.
    input_format
        As for ``--input-format``.

    A record that cannot be used gives a warning and is left out. If none can, `CabinsError` is raised.
    """
    if isinstance(inputs, Mapping):
        paths, named = (
            [],
            {str(name): "" if pd.isna(sequence) is True else str(sequence) for name, sequence in inputs.items()},
        )
    else:
        listed = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        if any(isinstance(each, str) and each.lstrip().startswith(">") for each in listed):
            raise CabinsError("This is the text of a FASTA file. Give its path, or a dictionary from id to sequence.")
        paths = [Path(each) for each in listed if not _is_sequence(each)]
        named = {f"seq{place}": str(each) for place, each in enumerate(listed, 1) if _is_sequence(each)}
    skipped: list[CabinsError] = []
    lines = enumerate((line for name, sequence in named.items() for line in (f">{name}", sequence)), 1)
    records = parse_fasta(Path("sequences"), lines, skipped.append, False) if named else ()
    wanted = task_names(tasks if isinstance(tasks, str) else ",".join(tasks))
    with Spool() as spool:
        read_inputs(paths, spool, skipped.append, Reading(input_format), records)
        job = Job(
            spool, Request([model] if model else [], wanted, None, str(db) if db else None, threads), skipped.append
        )
        if not len(spool):
            raise skipped[0] if skipped else CabinsError("There is nothing to predict.")
        for error in skipped:
            warnings.warn(f"Skipped: {error}", stacklevel=2)
        return _frames(list(job.results()), job.layout)


def _frames(results: list[Prediction], layout: Layout) -> Predictions:
    lengths = [len(each.protein) for each in results]
    residues = {
        "id": np.repeat(np.array([each.protein.id for each in results], object), lengths),
        "pos": np.concatenate([np.arange(1, length + 1) for length in lengths]),
        "aa": list("".join(each.protein.sequence for each in results)),
    }
    for name in residue_columns(layout):
        parts = [each.columns.get(name, np.full(len(each.protein), np.nan)) for each in results]
        residues[name] = np.concatenate(parts, dtype=float if all(part.dtype.kind == "f" for part in parts) else object)
    return Predictions(pd.DataFrame(residues), pd.DataFrame(map(summary, results), columns=protein_columns(layout)))
