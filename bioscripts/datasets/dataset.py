"""A set of labelled proteins, and its parsed form on disk."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ..io.archive import open_archive, write_archive
from ..protein import Profile, Protein, reduce_states

__all__ = ["Dataset", "load_parsed", "pack_dataset", "save_parsed", "unpack_dataset"]

PARSED_VERSION = 1
PROFILES = "#profiles"  # no label can have this name


@dataclass(frozen=True, eq=False)
class Dataset:
    """`folds`, `notes` and `subsets` are by task: the published protocol, and how these data depart from it."""

    name: str
    proteins: list[Protein]
    ss_rule: str = "modern"
    folds: dict[str, int] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    subsets: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    test_only: bool = False
    split: str = "random"  # or ``related``, or the trait whose proteins stay in one fold
    unrelated_to: Sequence[str] = ()  # test sets whose relatives were removed
    problems: dict[str, str] = field(default_factory=dict)  # why a column cannot be a task

    skipped: Sequence[str] = ()  # why some records were left out

    def checksum(self) -> str:
        """Of the sequences, profiles and labels."""
        total = sha256()
        for protein in self.proteins:
            total.update(
                json.dumps([protein.id, protein.sequence, protein.breaks, sorted(protein.traits.items())]).encode()
            )
            total.update(protein.profile.as_matrix().tobytes() if protein.profile else b"")
            for name, values in sorted(protein.labels.items()):
                total.update(
                    name.encode() + (values.tobytes() if values.dtype.kind == "f" else "\t".join(values).encode())
                )
        return total.hexdigest()

    def with_rule(self, rule: str) -> "Dataset":
        """The same proteins, with three states derived by `rule` wherever eight are known."""

        def reduced(protein: Protein) -> Protein:
            if "ss8" not in protein.labels:
                return protein
            ss3 = reduce_states(protein.labels["ss8"], rule)
            ss3 = np.where(ss3 == "", protein.labels.get("ss3", ""), ss3)
            return replace(protein, labels={**protein.labels, "ss3": ss3})

        return replace(self, proteins=[reduced(protein) for protein in self.proteins], ss_rule=rule)


def pack_dataset(dataset: Dataset) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """As JSON and a few long arrays."""
    proteins = dataset.proteins
    arrays = {
        f"dataset.{name}": np.concatenate([protein.labels[name] for protein in proteins if name in protein.labels])
        for name in sorted({name for protein in proteins for name in protein.labels})
    }
    if profiles := [protein.profile for protein in proteins if protein.profile]:
        arrays[f"dataset.{PROFILES}"] = np.vstack([p.as_matrix() for p in profiles])
    entries = [
        (p.id, p.sequence, p.profile and p.profile.kind, list(p.labels), p.breaks, p.traits, p.kin) for p in proteins
    ]
    return {**vars(dataset), "proteins": entries}, arrays


def unpack_dataset(description: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Dataset:
    unread = {name.removeprefix("dataset."): arrays[name] for name in arrays if name.startswith("dataset.")}

    def take(name: str, length: int) -> np.ndarray:
        taken, unread[name] = unread[name][:length], unread[name][length:]
        return taken

    proteins = []
    for name, sequence, kind, label_names, breaks, traits, kin in description["proteins"]:
        profile = Profile.from_matrix(kind, take(PROFILES, len(sequence))) if kind else None
        labels = {label: take(label, len(sequence)) for label in label_names}
        proteins.append(Protein(name, sequence, profile, labels, tuple(breaks), traits, kin))
    return Dataset(**{**description, "proteins": proteins})


def save_parsed(dataset: Dataset, path: Path) -> None:
    """For the workflow, which parses once. The format is not for keeping."""
    described, arrays = pack_dataset(dataset)
    write_archive(path, "dataset", PARSED_VERSION, {"dataset": described}, arrays)


def load_parsed(path: Path) -> Dataset:
    with open_archive(path, "dataset", PARSED_VERSION) as (description, arrays):
        return unpack_dataset(description["dataset"], arrays)
