"""The settings of a task: the papers', and those that measured best on chains unrelated to any test set."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ..features.codings import CLASSIC_CODINGS, SEQUENCE_CODINGS
from ..features.sources import Encoding
from ..protein import RESIDUE_TASKS

__all__ = ["LABELS", "Settings", "preset"]

LABELS = {"ss": "ss3", "asa": "rsa"}  # any other task is named after its label


@dataclass(frozen=True)
class Settings:
    task: str
    method: str
    encoding: Encoding
    C: float  # for whole proteins, 0 leaves C or gamma to a search on the training set
    gamma: float
    tolerance: float = 1e-3
    centres: int = 0  # more than 0 asks for the reduced-set solver
    epochs: int = 16  # in which it moves the centres
    eight_states: bool = False  # whether each has an SVM of its own
    second_stage: bool = False
    rule: str = "modern"
    decoder: str = "pattern"
    seed: int = 0
    rank: int = 0  # of the reduced set's learned projection
    companions: tuple[str, ...] = ()  # other tasks whose SVMs share the centres, and so help to place them
    per_protein: bool = False
    classes: tuple[str, ...] = ()  # none, for a task whose labels are numbers
    balanced: bool = False  # whether each class counts alike, however rare
    codings: tuple[str, ...] = ()  # of whole proteins
    length_share: float = 0.0  # of the distance between n-peptide rows, beside 1 for the runs

    def changed(self, **changes: Any) -> "Settings":
        """With other values for fields, its own or its encoding's. None changes nothing."""
        given = {name: value for name, value in changes.items() if value is not None}
        encoding = {field.name: given.pop(field.name) for field in fields(Encoding) if field.name in given}
        return replace(self, **{"encoding": replace(self.encoding, **encoding), **given})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Settings":
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        values["encoding"] = Encoding(**stored["encoding"])
        return cls(**values)


_TAPERED = Encoding(taper=0.25, context=True)
# Outputs that are right to 0.03 predict as well as those right to 0.001, in half the time.
_WINDOWS = {
    ("ss", "classic"): Settings("ss", "classic", Encoding(), C=10.0, gamma=0.01),
    ("asa", "classic"): Settings("asa", "classic", Encoding(), C=1.0, gamma=0.1),
    ("ss", "default"): Settings("ss", "default", _TAPERED, 1.0, 0.07, 0.03, eight_states=True, second_stage=True),
    ("asa", "default"): Settings("asa", "default", _TAPERED, 1.0, 0.06, 0.03, decoder="continuous"),
}
_EMBEDDING = replace(
    _WINDOWS["ss", "default"],
    encoding=Encoding(window=1),
    gamma=0.008,
    centres=256,
    epochs=3,
    rank=64,
    decoder="continuous",
)


def preset(
    task: str, classic: bool = False, source: str = "profile", per_protein: bool = False, **changes: Any
) -> Settings:
    """On windows, any other task takes the settings of accessibility if it has numbers, else those of structure."""
    method = "classic" if classic else "default"
    if per_protein:
        # A fold shows in the order of a domain's parts; a location, in the ends of the chain.
        codings: tuple[str, ...] = CLASSIC_CODINGS if task == "fold" else ("aa1",) if classic else SEQUENCE_CODINGS
        if Encoding(source).is_embedding:
            codings = (f"{source}/3" if task == "fold" else source,)
        share = 0.0 if classic and task == "location" else 0.25
        base = Settings(
            task, method, Encoding(window=1), C=0.0, gamma=0.0, per_protein=True, codings=codings, length_share=share
        )
    elif Encoding(source).is_embedding:
        base = replace(_EMBEDDING, second_stage=task in RESIDUE_TASKS or bool(changes.get("classes")))
    else:
        base = _WINDOWS["ss" if task == "ss" or changes.get("classes") else "asa", method]
    return base.changed(task=task, source=source, **changes)
