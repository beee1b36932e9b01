"""What one workflow step hands to the next. These files are not for keeping."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ..datasets.dataset import Dataset, pack_dataset, unpack_dataset
from ..io.archive import open_archive, write_archive
from ..io.files import write_text
from ..svm.plan import Pair
from ..tasks.settings import Settings
from .held_out import HeldOut

__all__ = ["load_held_out", "load_merits", "load_step", "save_held_out", "save_merits", "save_step", "step_size"]

VERSION = 1
BASELINE = "#baseline."


def save_step(
    path: Path, dataset: Dataset, settings: Settings, arrays: dict[str, np.ndarray], remark: str = ""
) -> None:
    described, packed = pack_dataset(dataset)
    description = {"dataset": described, "settings": asdict(settings), "arrays": list(arrays), "remark": remark}
    write_archive(path, "step", VERSION, description, packed | arrays)


def load_step(path: Path) -> tuple[Dataset, Settings, dict[str, np.ndarray], str]:
    with open_archive(path, "step", VERSION) as (description, arrays):
        dataset, settings = unpack_dataset(description["dataset"], arrays), Settings.from_json(description["settings"])
        return dataset, settings, {name: arrays[name] for name in description["arrays"]}, description["remark"]


def step_size(path: Path) -> tuple[Settings, int]:
    """The settings, and the number of rows, without reading any array."""
    with open_archive(path, "step", VERSION) as (description, _):
        settings, proteins = Settings.from_json(description["settings"]), description["dataset"]["proteins"]
    return settings, len(proteins) if settings.per_protein else sum(len(protein[1]) for protein in proteins)


def save_held_out(path: Path, held_out: HeldOut, columns: dict[str, np.ndarray]) -> None:
    assert held_out.folds is not None
    arrays = {"#scores": held_out.scores, "#folds": held_out.folds, **columns}
    arrays |= {BASELINE + name: values for name, values in held_out.baselines.items()}
    save_step(path, held_out.dataset, held_out.settings, arrays, held_out.protocol)


def load_held_out(path: Path) -> tuple[HeldOut, dict[str, np.ndarray]]:
    """The cross-validation, and its decoded columns if it has been decoded."""
    dataset, settings, arrays, protocol = load_step(path)
    baselines = {name.removeprefix(BASELINE): arrays.pop(name) for name in list(arrays) if name.startswith(BASELINE)}
    return HeldOut(dataset, settings, arrays.pop("#scores"), protocol, arrays.pop("#folds"), baselines), arrays


def save_merits(path: Path, merits: list[dict[Pair, float]]) -> None:
    write_text(path, json.dumps([list(each.items()) for each in merits]))


def load_merits(paths: Sequence[Path]) -> list[dict[Pair, float]]:
    """The shares of a search, joined."""
    shares = zip(*(json.loads(path.read_text()) for path in paths), strict=True)
    return [{(C, gamma): merit for part in parts for (C, gamma), merit in part} for parts in shares]
