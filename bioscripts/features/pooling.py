"""A whole protein from the embeddings of its residues."""

from itertools import pairwise

import numpy as np

from ..svm.kernels import single, spans

__all__ = ["ENDS", "THIRDS", "pool"]

# Stored models depend on these. Sorting signals lie within the first and last residues.
FIRST, LAST = 30, 15
ENDS, THIRDS = slice(0, 3), slice(3, 6)


def _mean(rows: np.ndarray) -> np.ndarray:
    return np.sum([single(rows[span]).sum(axis=0) for span in spans(len(rows))], axis=0) / len(rows)


def pool(embedding: np.ndarray) -> np.ndarray:
    """Six means: of the chain and of its two ends (`ENDS`), then of its `THIRDS`."""
    edges = np.arange(4) * len(embedding) // 3
    thirds = [embedding[start : max(stop, start + 1)] for start, stop in pairwise(edges)]
    return np.array(list(map(_mean, [embedding, embedding[:FIRST], embedding[-LAST:], *thirds])), np.float16)
