"""What a layout is, and what several of them share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...models.results import Prediction
from ...protein import SS3

__all__ = ["Format", "confidence", "runs", "states"]


@dataclass(frozen=True)
class Format:
    """`file` is a name, or an ending if each protein has a file of its own. It `needs` that column."""

    file: str
    body: Callable[[Prediction], str | bytes]
    head: str = ""
    separator: str = ""
    tail: str = ""
    needs: str = ""

    @property
    def is_per_protein(self) -> bool:
        return self.file.startswith(".")


def states(prediction: Prediction) -> str:
    return "".join(prediction.columns["ss3"].tolist())


def confidence(prediction: Prediction) -> str:
    """PSIPRED's digit for each residue: ten times the gap between its two likeliest states."""
    ordered = np.sort([prediction.columns[f"p_{state}"] for state in SS3], axis=0)
    return (np.minimum(10 * (ordered[-1] - ordered[-2]), 9).astype(np.uint8) + ord("0")).tobytes().decode()


def runs(values: np.ndarray) -> Iterator[tuple[int, int]]:
    """The start and stop of each stretch of equal values."""
    return pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)])
