"""From a dataset and the user's options to the proteins and settings of an experiment."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..datasets.dataset import Dataset
from ..errors import CabinsError
from ..features.sources import PROFILE_SOURCES, Encoding
from ..io.cache import digest
from ..io.profiles import sequence_profile
from ..io.psiblast import Database
from ..protein import PROTEIN_TASKS, RESIDUE_TASKS, Protein
from ..svm.progress import counted
from ..svm.resources import stream_parallel
from ..tasks.residues import Chains, Residues, is_known
from ..tasks.settings import LABELS, Settings, preset

__all__ = ["has_labels", "labelled_part", "set_up", "with_profiles"]

log = logging.getLogger(__name__)

DEFAULT_BACKBONE = "esm2-35m"
MOST_CLASSES, MOST_RESIDUE_CLASSES = 2000, 50
RESERVED = ("id", "pos", "aa", "length", "model", "file", "note", "ss3", "ss8", "rsa", "p_disorder")


def has_labels(protein: Protein, task: str) -> bool:
    label = LABELS.get(task, task)
    if task not in RESIDUE_TASKS and task in protein.traits:
        return protein.traits[task] != ""
    return task not in PROTEIN_TASKS and label in protein.labels and bool(is_known(protein.labels[label]).any())


def labelled_part(dataset: Dataset, task: str, rule: str | None = None, companions: Sequence[str] = ()) -> Dataset:
    """The proteins that have labels for a task or its companions, with three states by `rule` if one is given."""
    if task in dataset.problems:
        raise CabinsError(dataset.problems[task])
    if task in RESERVED or task.startswith(("p_", "p8_")):
        raise CabinsError(
            f"{task} is like a column of the results. Rename yours, or use a built-in task such as ss or asa."
        )
    if not any(has_labels(each, task) for each in dataset.proteins):
        place = {"ss": "ss3 or ss8", "asa": "rsa or asa"}.get(task, task)
        place += " of residues.tsv" * (task in RESIDUE_TASKS) + " of proteins.tsv" * (task in PROTEIN_TASKS)
        names = {name for each in dataset.proteins for name in (*each.labels, *each.traits)}
        tasks = sorted(
            {{label: name for name, label in LABELS.items()}.get(name, name) for name in names} - {*RESERVED, task}
        )
        raise CabinsError(
            f"The dataset {dataset.name} has no labels for {task}. They go in a column {place}. "
            f"It has: {', '.join(tasks) or 'none'}."
        )
    proteins = [each for each in dataset.proteins if any(has_labels(each, name) for name in (task, *companions))]
    part = replace(dataset, proteins=proteins)
    if task != "ss" or rule in (None, dataset.ss_rule):
        return part
    residues = Residues(proteins)
    if (is_known(residues.labels("ss3")) & ~is_known(residues.labels("ss8"))).any():
        raise CabinsError(f"The dataset {dataset.name} lacks eight states, so its rule stays '{dataset.ss_rule}'.")
    return part.with_rule(str(rule))


def with_profiles(dataset: Dataset, db: str, threads: int) -> Dataset:
    """Search for the proteins that have no profile. One with no hits gets BLOSUM62's rows, as in PSI-BLAST."""
    found = counted(
        stream_parallel(Database(db).searched, dataset.proteins, threads),
        lambda _: 1,
        len(dataset.proteins),
        "searches",
    )
    return replace(
        dataset,
        proteins=[
            replace(each, profile=each.profile or replace(sequence_profile(each.sequence), kind="pssm"))
            for each in found
        ],
    )


def _with_kin(dataset: Dataset, split: str) -> Dataset:
    if split == "random":
        return replace(dataset, split=split)
    if split == "related":
        from ..io.relatives import families  # slow to import

        kin = list(map(digest, families([protein.sequence for protein in dataset.proteins])))
    else:
        kin = [str(protein.traits[split]) for protein in dataset.proteins]
    if (largest := max(Counter(kin).values())) > len(kin) / 2:
        log.warning("%d of the %d chains are related, so one fold will hold most of the data.", largest, len(kin))
    proteins = [replace(protein, kin=key) for protein, key in zip(dataset.proteins, kin, strict=True)]
    return replace(dataset, proteins=proteins, split=split)


def _source(dataset: Dataset, asked: str | None, per_protein: bool, classic: bool, codings: Sequence[str]) -> str:
    if codings and not per_protein:
        raise CabinsError("Codings describe whole proteins, and this task labels residues. Leave them out.")
    if asked is None:
        has_profiles = any(protein.profile for protein in dataset.proteins)
        asked = (
            "profile" if has_profiles and not per_protein else "sequence" if classic or codings else DEFAULT_BACKBONE
        )
    if classic and Encoding(asked).is_embedding:
        raise CabinsError(f"The classic methods do not use {asked}. Leave out --classic or --features.")
    if asked in (PROFILE_SOURCES if per_protein else ("npeptide",)):
        level = "whole proteins" if per_protein else "residues"
        raise CabinsError(f"The features '{asked}' do not describe {level}. Use sequence or {DEFAULT_BACKBONE}.")
    return "npeptide" if per_protein and asked == "sequence" else asked


def _classes(dataset: Dataset, task: str, per_protein: bool) -> tuple[str, ...]:
    labels = (Chains if per_protein else Residues)(dataset.proteins).labels(task)
    if labels.dtype.kind == "f":
        return ()
    classes, most = np.unique(labels[is_known(labels)]).tolist(), MOST_CLASSES if per_protein else MOST_RESIDUE_CLASSES
    if not 2 <= len(classes) <= most or len(classes) == len(labels):
        raise CabinsError(
            f"{task} has {len(classes):,} different labels, such as {classes[0]!r}, in {len(labels):,} rows. "
            f"A task needs 2 to {most:,} classes that recur, or numbers."
        )
    return tuple(classes)


def set_up(
    dataset: Dataset,
    task: str,
    classic: bool = False,
    features: str | None = None,
    rule: str | None = None,
    split: str | None = None,
    codings: Sequence[str] = (),
    **changes: Any,
) -> tuple[Dataset, Settings]:
    """`changes` replace fields of the task's usual settings."""
    part = labelled_part(dataset, task, rule)
    if part.test_only:
        raise CabinsError(f"The dataset {part.name} is for testing only. Use 'cabins evaluate'.")
    per_protein = task not in RESIDUE_TASKS and any(task in protein.traits for protein in part.proteins)
    if per_protein and any(task in protein.labels for protein in dataset.proteins):
        raise CabinsError(f"Both residues.tsv and proteins.tsv have a column {task}. Rename one.")
    source = _source(part, features, per_protein, classic, codings)
    if task not in LABELS:
        classes = _classes(part, task, per_protein)
        changes |= {"classes": classes, "balanced": bool(classes) and task not in (*RESIDUE_TASKS, *PROTEIN_TASKS)}
    if Encoding(source).is_embedding or per_protein:
        changes.pop("window", None)  # these have none
    if Encoding(source).is_embedding and task in RESIDUE_TASKS:
        others = (name for name in RESIDUE_TASKS if name != task and rule in (None, dataset.ss_rule))
        changes["companions"] = tuple(
            name for name in others if any(has_labels(each, name) for each in dataset.proteins)
        )
        part = labelled_part(dataset, task, rule, changes["companions"])
    kinds = Counter(protein.profile.kind for protein in part.proteins if protein.profile and source == "profile")
    kind = max(sorted(kinds), key=kinds.__getitem__, default=None)
    settings = preset(
        task,
        classic,
        source,
        per_protein,
        profile_kind=kind,
        rule=part.ss_rule,
        codings=tuple(codings) or None,
        **changes,
    )
    for protein in part.proteins:
        if problem := settings.encoding.objection(protein):
            hint = "" if protein.profile else " For that, pass '--features sequence'."
            raise CabinsError(f"Dataset {part.name}: {problem}{hint}")
    return _with_kin(part, split or part.split), settings
