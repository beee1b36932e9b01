"""The settings of a task: the papers', and those that measured best on chains unrelated to any test set."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ..features.sources import Encoding

__all__ = ["PRESETS", "TASK_NAMES", "Settings", "preset"]

TASK_NAMES = ("ss", "asa")


@dataclass(frozen=True)
class Settings:
    task: str
    method: str
    encoding: Encoding
    C: float
    gamma: float
    tolerance: float = 1e-3
    centres: int = 0  # more than 0 asks for the reduced-set solver
    epochs: int = 16  # in which it moves the centres
    eight_states: bool = False  # whether each has an SVM of its own
    second_stage: bool = False
    rule: str = "modern"
    decoder: str = "pattern"
    seed: int = 0

    def changed(self, **changes: Any) -> "Settings":
        """With other values for fields, its own or its encoding's. None changes nothing."""
        given = {name: value for name, value in changes.items() if value is not None}
        encoding = {field.name: given.pop(field.name) for field in fields(Encoding) if field.name in given}
        return replace(self, **{"encoding": replace(self.encoding, **encoding), **given})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Settings":
        return cls(**{**stored, "encoding": Encoding(**stored["encoding"])})


_TAPERED = Encoding(taper=0.25, context=True)
# Outputs that are right to 0.03 predict as well as those right to 0.001, in half the time.
PRESETS = {
    ("ss", "classic"): Settings("ss", "classic", Encoding(), C=10.0, gamma=0.01),
    ("asa", "classic"): Settings("asa", "classic", Encoding(), C=1.0, gamma=0.1),
    ("ss", "default"): Settings("ss", "default", _TAPERED, 1.0, 0.07, 0.03, eight_states=True, second_stage=True),
    ("asa", "default"): Settings("asa", "default", _TAPERED, 1.0, 0.06, 0.03, decoder="continuous"),
}


def preset(task: str, classic: bool = False, **changes: Any) -> Settings:
    return PRESETS[task, "classic" if classic else "default"].changed(**changes)
