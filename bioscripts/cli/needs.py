"""The memory and time that the workflow's rules ask for, from the size of their input.

Rates are for one laptop core, with room to spare. A job that is retried asks for more.
"""

from pathlib import Path
from typing import NamedTuple

import psutil

from ..evaluate.handover import step_size
from ..features.esm.backbones import BACKBONES
from ..io.spool import Spool
from ..models.model import load_model

__all__ = ["Need", "encoding", "fitting", "predicting", "reading", "searching"]

MB = 2**20
RESIDUES_A_MINUTE = {"esm2-35m": 80_000, "esm2-150m": 20_000, "esm2-650m": 6_000}
BACKBONE_OF = {"fast": "esm2-35m", "balanced": "esm2-150m", "best": "esm2-650m"}
WINDOWS_A_MINUTE, SEARCHED_A_MINUTE = 500_000, 200
MB_A_RESIDUE = 20 / MB  # of a parsed dataset, at least


class Need(NamedTuple):
    mem_mb: float
    runtime: float  # minutes


def _size_mb(paths: list[str]) -> float:
    return sum(Path(path).stat().st_size for path in paths) / MB


def _embedding(backbone: str, residues: float, threads: int) -> Need:
    return Need(
        1500 + 0.6 * BACKBONES[backbone].megabytes, 20 + residues / RESIDUES_A_MINUTE[backbone] / min(threads, 4)
    )


def reading(paths: list[str]) -> Need:
    return Need(1000 + 10 * _size_mb(paths), 10 + _size_mb(paths) / 5)


def encoding(paths: list[str], features: str | None, threads: int) -> Need:
    """Unless told otherwise, allow for the default backbone: the dataset decides."""
    parsed = reading(paths)
    embedded = _embedding(features if features in BACKBONES else "esm2-35m", _size_mb(paths) / MB_A_RESIDUE, threads)
    return Need(parsed.mem_mb + 5 * _size_mb(paths) + embedded.mem_mb, parsed.runtime + embedded.runtime)


def fitting(path: str, fits: int, centres: int | None, memory_mb: float | None, threads: int) -> Need:
    """`fits` counts the sets of training chains. The kernel, or an embedding, stays within the budget."""
    settings, rows = step_size(Path(path))
    source, budget = settings.encoding.source, memory_mb or 0.75 * psutil.virtual_memory().available / MB
    width = 8 * BACKBONES[source].width if source in BACKBONES else 2000  # bytes
    if settings.per_protein:
        work, minutes = (12 * rows**2 + 24 * width * rows) / MB, len(settings.codings) * (rows / 1000) ** 2 / 10
    elif centres or settings.centres:
        work, minutes = rows * (width + 4 * (centres or settings.centres) + 3000) / MB, rows / 50_000
    else:
        work, minutes = 2.5 * rows**2 / MB, (rows / 20_000) ** 2
    return Need(reading([path]).mem_mb + min(work, budget), 10 + fits * minutes / threads)


def _residues(shard: str) -> int:
    Path(shard).stat()  # Snakemake takes a missing file to mean "not known yet"
    with Spool(Path(shard)) as spool:
        return spool.residues()[0]


def searching(path: str, threads: int) -> Need:
    residues = _size_mb([path]) / MB_A_RESIDUE if path.endswith(".npz") else _residues(path)
    return Need(1000 + 1000 * threads, 30 + residues / SEARCHED_A_MINUTE / threads)


def predicting(shard: str, models: list[str], threads: int) -> Need:
    residues, files = _residues(shard), [model for model in models if Path(model).is_file()]
    backbones = [BACKBONE_OF[model] for model in models if model in BACKBONE_OF]
    backbones += [name for file in files for name in load_model(Path(file)).backbones()]
    needs = [
        Need(1000, 10 + residues / WINDOWS_A_MINUTE),
        *(_embedding(name, residues, threads) for name in set(backbones)),
    ]
    return Need(sum(need.mem_mb for need in needs) + 4 * _size_mb(files), sum(need.runtime for need in needs))
