"""Embeddings for a whole run: each protein is embedded once for each backbone."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..io.cache import digest
from ..io.files import atomic_path
from ..svm.resources import stream_parallel
from .esm.backbones import BACKBONES, backbone_folder
from .pooling import pool

if TYPE_CHECKING:
    from .esm.embedder import Embedder

__all__ = ["Embeddings"]

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 4  # each holds a piece's activations


class Embeddings:
    """`size` is the residues of the run, in all and in its longest protein. If `is_kept`, the cache is used."""

    def __init__(self, threads: int = 1, size: tuple[int, int] = (0, 0), is_kept: bool = False) -> None:
        total, longest = size
        # Proteins side by side keep the cores busiest, unless one of them is much of the work.
        self.workers = max(1, min(threads, MOST_WORKERS, total // (2 * longest + 1)))
        self._threads, self._is_kept = threads - self.workers + 1, is_kept
        self._embedders: dict[str, Embedder] = {}
        self._lock, self._last = threading.Lock(), threading.local()

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return stream_parallel(work, items, self.workers)

    def load(self, backbone: str) -> "Embedder":
        from .esm.embedder import Embedder  # ONNX Runtime is slow to import, and a profile does not need it

        with self._lock:
            if backbone not in self._embedders:
                self._embedders[backbone] = Embedder(BACKBONES[backbone], self._threads)
            return self._embedders[backbone]

    def residues(self, backbone: str, sequence: str) -> np.ndarray:
        return self._kept(backbone, "residues", sequence, lambda: self._embed(backbone, sequence))

    def pooled(self, backbone: str, sequence: str) -> np.ndarray:
        return self._kept(backbone, "pooled", sequence, lambda: pool(self._embed(backbone, sequence)))

    def _embed(self, backbone: str, sequence: str) -> np.ndarray:
        last = vars(self._last)  # this thread's latest protein, for each backbone
        if backbone not in last or last[backbone][0] != sequence:
            last[backbone] = sequence, self.load(backbone)(sequence)
        return last[backbone][1]

    def _kept(self, backbone: str, kind: str, sequence: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if not self._is_kept:
            return compute()
        path = backbone_folder(BACKBONES[backbone]) / kind / f"{digest(sequence)}.npy"
        try:
            return np.load(path)
        except (OSError, ValueError, EOFError):  # not there yet, or cut short by a power failure
            values = compute()
        with atomic_path(path) as temporary:
            np.save(temporary, values)
        return values
