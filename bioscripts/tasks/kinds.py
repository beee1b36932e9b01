"""The task that some settings describe."""

from collections.abc import Callable, Sequence

from ..protein import Protein
from .accessibility import Accessibility
from .classes import Classes, Disorder, Fold, Location
from .quantity import Quantity
from .residues import Chains, Residues
from .settings import Settings
from .structure import SecondaryStructure
from .task import Task

__all__ = ["rows_of", "task_of"]

BUILT_IN: dict[str, Callable[[Settings], Task]] = {
    "ss": SecondaryStructure,
    "asa": Accessibility,
    "disorder": Disorder,
    "fold": Fold,
    "location": Location,
}


def task_of(settings: Settings) -> Task:
    return BUILT_IN.get(settings.task, Classes if settings.classes else Quantity)(settings)


def rows_of(proteins: Sequence[Protein], settings: Settings) -> Residues:
    return (Chains if settings.per_protein else Residues)(proteins)
