"""A chain's embedding: for each residue, the backbone's taps side by side."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from ...svm.resources import check_interrupt
from .backbones import Backbone
from .runtime import LONGEST_PIECE, open_session, saturates, tokens
from .weights import CHECK_FILE, GRAPH_FILE, converted

__all__ = ["Embedder", "pieces"]

OVERLAP = 160


def pieces(length: int) -> list[tuple[slice, slice]]:
    """The fewest equal pieces that overlap enough: what each reads, and the inner part of that which is kept."""
    count = max(1, math.ceil((length - OVERLAP) / (LONGEST_PIECE - OVERLAP)))
    size = math.ceil((length + (count - 1) * OVERLAP) / count)
    starts = np.linspace(0, length - size, count).round().astype(int)
    cuts = [0, *(starts[1:] + starts[:-1] + size) // 2, length]
    return [(slice(start, start + size), slice(*cuts[at : at + 2])) for at, start in enumerate(starts)]


@lru_cache(maxsize=2)  # a model needs at most two, and a second call from Python need not load them again
def _session(folder: Path, threads: int) -> onnxruntime.InferenceSession:
    return open_session(folder / GRAPH_FILE, threads, saturates(folder / CHECK_FILE))


class Embedder:
    """Making one fetches and converts the weights, if that has not been done. Threads may share it."""

    def __init__(self, backbone: Backbone, threads: int, is_int8: bool = True) -> None:
        self.backbone, self._session = backbone, _session(converted(backbone, is_int8), threads)

    def __call__(self, sequence: str) -> np.ndarray:
        embedding = np.empty((len(sequence), len(self.backbone.taps) * self.backbone.width), np.float16)
        for read, kept in pieces(len(sequence)):
            check_interrupt()
            (states,) = self._session.run(None, {"input": tokens(sequence[read])})
            embedding[kept] = states[0, 1 + kept.start - read.start : 1 + kept.stop - read.start]
        return embedding
