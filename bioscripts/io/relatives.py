"""Finding related sequences: shared words pick a few candidates for each, and Smith-Waterman decides.

Each sequence is aligned with a fixed number of others, so time grows about linearly with their number.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyopal
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from ..protein import AMINO_ACIDS, UNKNOWN_RESIDUE, residue_codes

__all__ = ["families", "have_relatives"]

EXPECT, IDENTITY = 1e-3, 0.25
SHORTEST_ALIGNMENT, LEAST_COVERAGE = 50, 0.6  # one must hold, so that a shared tag relates nothing
LAMBDA, K = 0.267, 0.041  # of BLOSUM62, with gaps that cost 11 and 1 a residue
CANDIDATES, QUERIES_AT_ONCE = 150, 256
PIECE, PIECE_STEP = 3000, 2500  # alignment takes memory as the square of length
SIMPLE_WINDOW, SIMPLE_PAIRS = 12, 13  # a window with this many equal pairs has about the entropy that SEG masks
GROUPS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")  # Murphy et al. 2000
SEEDS = (  # the offsets of a word's letters; a shorter word takes the first ones
    *((0, 1, 2, 3, 4, 5, 6), (0, 1, 3, 4, 7, 8, 10), (0, 2, 3, 5, 6, 9, 11), (0, 1, 2, 4, 6, 7, 11)),
    *((0, 3, 4, 5, 9, 11, 12), (0, 1, 5, 7, 8, 10, 14), (0, 2, 6, 7, 10, 13, 14), (0, 1, 2, 5, 9, 10, 12)),
)
_GROUP_OF = np.array([*(next(at for at, group in enumerate(GROUPS) if aa in group) for aa in AMINO_ACIDS), -1])
_LETTERS = np.frombuffer(f"{AMINO_ACIDS}X".encode(), np.uint8)


def _masked(sequence: str) -> np.ndarray:
    """Residue codes, with tags and repeats unknown: they align well between proteins that are not related."""
    codes = residue_codes(sequence)
    if len(codes) >= SIMPLE_WINDOW:
        seen = np.cumsum(np.eye(UNKNOWN_RESIDUE + 1, dtype=np.int32)[np.append(0, codes)], axis=0)
        counts = seen[SIMPLE_WINDOW:] - seen[:-SIMPLE_WINDOW]
        is_simple = (counts * (counts - 1)).sum(axis=1) >= 2 * SIMPLE_PAIRS
        codes[np.convolve(is_simple, np.ones(SIMPLE_WINDOW)) > 0] = UNKNOWN_RESIDUE
    return codes


class _Pieces:
    """Masked sequences, with the longest cut into overlapping pieces."""

    def __init__(self, sequences: Sequence[str]) -> None:
        starts = [
            (at, start)
            for at, each in enumerate(sequences)
            for start in range(0, max(1, len(each) - PIECE + PIECE_STEP), PIECE_STEP)
        ]
        self.owners = [at for at, _ in starts]
        self.codes = [_masked(sequences[at][start : start + PIECE]) for at, start in starts]
        self.texts = [_LETTERS[codes].tobytes().decode() for codes in self.codes]
        self.size = sum(map(len, self.codes))

    def words(self, weight: int) -> sparse.csr_array:
        """Which spaced words, of `weight` letters in a coarse alphabet, each piece has."""
        gap = np.full(max(map(max, SEEDS)), -1)
        letters = np.concatenate([part for codes in self.codes for part in (_GROUP_OF[codes], gap)])
        owner = np.repeat(np.arange(len(self.codes), dtype=np.int32), [len(codes) + len(gap) for codes in self.codes])[
            : -len(gap)
        ]
        parts = []
        for seed in SEEDS:
            word, is_whole = np.zeros(len(owner), np.int32), np.ones(len(owner), bool)
            for offset in seed[:weight]:
                shifted = letters[offset:][: len(owner)]
                word, is_whole = word * len(GROUPS) + shifted, is_whole & (shifted >= 0)
            places = (owner[is_whole], word[is_whole])
            parts.append(
                sparse.csr_array((np.ones(is_whole.sum(), bool), places), (len(self.codes), len(GROUPS) ** weight))
            )
        return sparse.hstack(parts, "csr").astype(np.float32)


def _candidates(queries: _Pieces, targets: _Pieces) -> Iterator[np.ndarray]:
    """For each query, the targets that share most words with it, beyond what their length would give by chance."""
    if len(targets.codes) <= 2 * CANDIDATES:
        yield from (np.arange(len(targets.codes)) for _ in queries.codes)
        return
    # Longer words in a larger set keep the chance matches of a query about constant.
    weight = 5 + int(np.searchsorted([1e6, 2e7], targets.size))
    asked, known = queries.words(weight), targets.words(weight)
    sizes, index = np.maximum(np.diff(known.indptr), 1), known.T.tocsr()
    for first in range(0, asked.shape[0], QUERIES_AT_ONCE):
        shared = asked[first : first + QUERIES_AT_ONCE] @ index
        for others, counts in zip(
            *(np.split(each, shared.indptr[1:-1]) for each in (shared.indices, shared.data)), strict=True
        ):
            chance = sizes[others] * counts.sum() / sizes.sum()
            surprise = counts * np.log(counts / chance) - (counts - chance)
            yield others[np.argsort(-surprise * (counts > chance), kind="stable")[:CANDIDATES]]


def _related(queries: _Pieces, targets: _Pieces, is_wanted: Callable[[int, int], bool]) -> Iterable[tuple[int, int]]:
    """Pairs of a query and a target. `is_wanted` is asked as late as possible, to spare alignments."""
    aligner, database = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1), pyopal.Database(targets.texts)
    for owner, text, others in zip(queries.owners, queries.texts, _candidates(queries, targets), strict=True):
        if not (wanted := [other for other in others.tolist() if is_wanted(owner, targets.owners[other])]):
            continue
        least_score = np.log(K * len(text) * max(targets.size, 100_000) / EXPECT) / LAMBDA
        for other, result in zip(wanted, aligner.align(text, database.extract(wanted)), strict=True):
            if result.score >= least_score and is_wanted(owner, targets.owners[other]):
                (hit,) = aligner.align(text, database.extract([other]), mode="full")
                steps, shorter = hit.alignment, min(hit.query_length, hit.target_length)
                if steps.count("M") >= IDENTITY * len(steps) and len(steps) >= min(
                    SHORTEST_ALIGNMENT, LEAST_COVERAGE * shorter
                ):
                    yield owner, targets.owners[other]


def families(sequences: Sequence[str]) -> list[str]:
    """For each sequence, the first in the alphabet of those that a chain of relatives links it to."""
    distinct = sorted(set(sequences))
    pieces, linked = _Pieces(distinct), DisjointSet(range(len(distinct)))
    for pair in _related(pieces, pieces, lambda first, second: not linked.connected(first, second)):
        linked.merge(*pair)
    heads = {distinct[at]: distinct[head] for members in linked.subsets() for head in [min(members)] for at in members}
    return [heads[sequence] for sequence in sequences]


def have_relatives(queries: Sequence[str], targets: Sequence[str]) -> list[bool]:
    same = set(targets)
    found = [query in same for query in queries]
    for query, _ in _related(_Pieces(queries), _Pieces(sorted(same)), lambda query, _: not found[query]):
        found[query] = True
    return found
