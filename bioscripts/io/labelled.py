"""A dataset's labels have the same file names as results, and must never be overwritten by them."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .files import write_text

__all__ = ["protect_labels", "remember_results"]

RECORD = ".cabins-written"
RESULT_HEADERS = {"residues.tsv": b"id\tpos\taa\tss3\tp_H\t", "proteins.tsv": b"id\tlength\tmodel"}


def _stamps(folder: Path, names: Iterable[str]) -> dict[str, list[int]]:
    found = {name: (folder / name).stat() for name in names if (folder / name).is_file()}
    return {name: [status.st_size, status.st_mtime_ns] for name, status in found.items()}


def _has_sequences(folder: Path) -> bool:
    return any(folder.glob("[sS]equences.*"))


def _recorded(folder: Path) -> dict[str, list[int]]:
    try:
        return json.loads((folder / RECORD).read_text())
    except (OSError, ValueError):
        return {}


def protect_labels(folder: Path, names: Iterable[str] = tuple(RESULT_HEADERS), is_dataset: bool = False) -> None:
    """Refuse a folder where these files are the user's own. Beside sequences, only our unchanged ones are not."""
    recorded = _recorded(folder)
    # A new residues.tsv would hide the labels in a residues.csv.
    others = (
        [path.name for name in names for path in folder.glob(f"{Path(name).stem}.[ct]sv*")]
        if _has_sequences(folder)
        else []
    )
    for name, stamp in _stamps(folder, [*names, *others]).items():
        if is_dataset or _has_sequences(folder):
            is_ours = recorded.get(name) == [*stamp, is_dataset]
        else:
            with (folder / name).open("rb") as stream:
                is_ours = RESULT_HEADERS[name].startswith(stream.read(len(RESULT_HEADERS[name])))
        if not is_ours:
            raise InputError(folder, f"has a {name} whose labels would be overwritten. Choose another folder for -o.")


def remember_results(folder: Path, names: Iterable[str] = tuple(RESULT_HEADERS), is_dataset: bool = False) -> None:
    if _has_sequences(folder):
        stamps = {name: [*stamp, is_dataset] for name, stamp in _stamps(folder, names).items()}
        write_text(folder / RECORD, json.dumps(stamps))
