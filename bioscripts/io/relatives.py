"""Finding related sequences: shared words pick a few candidates for each, and Smith-Waterman decides.

Each sequence is aligned with a fixed number of others, so time grows about linearly with their number.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyopal
from scipy import sparse

from ..protein import AMINO_ACIDS, UNKNOWN_RESIDUE, residue_codes

__all__ = ["families", "have_relatives"]

IsWanted = Callable[[int, np.ndarray], np.ndarray]  # of a query, and some targets

EXPECT, IDENTITY = 1e-3, 0.25
SHORTEST_ALIGNMENT, LEAST_COVERAGE = 50, 0.6  # one must hold, so that a shared tag relates nothing
LAMBDA, K = 0.267, 0.041  # of BLOSUM62, with gaps that cost 11 and 1 a residue
# A peptide, or a chain that is mostly repeats, has too few residues for an E-value. It is related to its near copies.
FEW_RESIDUES, COPY_IDENTITY, COPY_SCORE, COPY_WEIGHT = 50, 0.75, 2, 4
CANDIDATES, QUERIES_AT_ONCE = 150, 256
MOST_HOLDERS = 300  # of one word; with more, a large family would take quadratic time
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
    """Stretches of sequences, each with the number of its owner."""

    def __init__(self, pieces: Sequence[tuple[int, np.ndarray]]) -> None:
        self.owners, self.codes = np.array([owner for owner, _ in pieces], int), [codes for _, codes in pieces]
        self.texts = [_LETTERS[codes].tobytes().decode() for codes in self.codes]
        self.size = sum(map(len, self.codes))

    def words(self, weight: int) -> sparse.csr_array:
        """Which spaced words, of `weight` letters in a coarse alphabet, each piece has."""
        gap, shape = np.full(max(map(max, SEEDS)), -1), (len(self.codes), len(GROUPS) ** weight)
        letters = np.concatenate([part for codes in self.codes for part in (_GROUP_OF[codes], gap)])
        lengths = [len(codes) + len(gap) for codes in self.codes]
        piece, parts = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[: -len(gap)], []
        for seed in SEEDS:
            word, is_whole = np.zeros(len(piece), np.int32), np.ones(len(piece), bool)
            for offset in seed[:weight]:
                shifted = letters[offset:][: len(piece)]
                word, is_whole = word * len(GROUPS) + shifted, is_whole & (shifted >= 0)
            parts.append(sparse.csr_array((np.ones(is_whole.sum(), bool), (piece[is_whole], word[is_whole])), shape))
        return sparse.hstack(parts, "csr").astype(np.float32)


def _pieces(sequences: Sequence[str]) -> tuple[_Pieces, _Pieces]:
    """All of them, masked and with the longest cut up; and, unmasked, those that masking leaves little of."""
    masked = list(map(_masked, sequences))
    cut = [
        (at, codes[start : start + PIECE])
        for at, codes in enumerate(masked)
        for start in range(0, max(1, len(codes) - PIECE + PIECE_STEP), PIECE_STEP)
    ]
    faint = [
        at for at, codes in enumerate(masked) if (codes < UNKNOWN_RESIDUE).sum() < max(FEW_RESIDUES, len(codes) / 2)
    ]
    return _Pieces(cut), _Pieces([(at, residue_codes(sequences[at][:PIECE])) for at in faint])


def _ranked(queries: _Pieces, targets: _Pieces, weight: int) -> Iterator[np.ndarray]:
    """For each query, the targets by the words that they share, beyond what their length gives by chance."""
    asked, known = queries.words(weight), targets.words(weight)
    sizes, index = np.maximum(np.diff(known.indptr), 1), known.T.tocsr()
    index.data[np.arange(index.nnz) - np.repeat(index.indptr[:-1], np.diff(index.indptr)) >= MOST_HOLDERS] = 0
    index.eliminate_zeros()
    for first in range(0, asked.shape[0], QUERIES_AT_ONCE):
        shared = asked[first : first + QUERIES_AT_ONCE] @ index
        rows = (np.split(each, shared.indptr[1:-1]) for each in (shared.indices, shared.data))
        for others, counts in zip(*rows, strict=True):
            chance = sizes[others] * counts.sum() / sizes.sum()
            surprise = counts * np.log(counts / chance) - (counts - chance)
            yield others[np.argsort(-surprise * (counts > chance), kind="stable")]


def _is_relative(hit: pyopal.FullResult, are_copies: bool) -> bool:
    steps, (shorter, longer) = hit.alignment, sorted([hit.query_length, hit.target_length])
    if are_copies:
        return steps.count("M") >= COPY_IDENTITY * longer
    return steps.count("M") >= IDENTITY * len(steps) and len(steps) >= min(SHORTEST_ALIGNMENT, LEAST_COVERAGE * shorter)


def _pairs(queries: _Pieces, targets: _Pieces, are_copies: bool, is_wanted: IsWanted) -> Iterator[tuple[int, int]]:
    """Related owners. `is_wanted` is asked as late as possible, so that no candidate is spent on a known relative."""
    aligner, database = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1), pyopal.Database(targets.texts)
    # Longer words in a larger set keep the chance matches of a query about constant.
    weight = (COPY_WEIGHT if are_copies else 5) + int(np.searchsorted([1e6, 2e7], targets.size))
    is_small, everyone = len(targets.codes) <= 2 * CANDIDATES, np.arange(len(targets.codes))
    orders = (everyone for _ in queries.codes) if is_small else _ranked(queries, targets, weight)
    for owner, text, order in zip(queries.owners.tolist(), queries.texts, orders, strict=True):
        if not (wanted := order[is_wanted(owner, targets.owners[order])][: None if is_small else CANDIDATES].tolist()):
            continue
        significant = np.log(K * len(text) * max(targets.size, 100_000) / EXPECT) / LAMBDA
        least = COPY_SCORE * len(text) if are_copies else significant
        for other, result in zip(wanted, aligner.align(text, database.extract(wanted)), strict=True):
            if result.score >= least and is_wanted(owner, targets.owners[other]):
                (hit,) = aligner.align(text, database.extract([other]), mode="full")
                if _is_relative(hit, are_copies):
                    yield owner, targets.owners[other]


def _related(queries: Sequence[str], targets: Sequence[str], is_wanted: IsWanted) -> Iterator[tuple[int, int]]:
    known = _pieces(targets)
    for are_copies, asked, among in zip(
        (False, True), known if queries is targets else _pieces(queries), known, strict=True
    ):
        if asked.codes and among.codes:
            yield from _pairs(asked, among, are_copies, is_wanted)


def families(sequences: Sequence[str]) -> list[str]:
    """For each sequence, the first in the alphabet of those that a chain of relatives links it to."""
    distinct = sorted(set(sequences))
    heads = np.arange(len(distinct))
    for pair in _related(distinct, distinct, lambda one, others: heads[others] != heads[one]):
        first, second = sorted(heads[list(pair)])
        heads[heads == second] = first
    head_of = {sequence: distinct[head] for sequence, head in zip(distinct, heads, strict=True)}
    return [head_of[sequence] for sequence in sequences]


def have_relatives(queries: Sequence[str], targets: Sequence[str]) -> list[bool]:
    same = set(targets)
    found = [query in same for query in queries]
    for query, _ in _related(queries, sorted(same), lambda one, others: np.full(np.shape(others), not found[one])):
        found[query] = True
    return found
