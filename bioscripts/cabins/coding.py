"""The 13 cabins, and the ways back from their answers to a value between 0 and 100."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

__all__ = [
    "CABINS",
    "DECODERS",
    "EDGES",
    "RULES",
    "decode",
    "decode_continuous",
    "decoding_rules",
    "encode",
    "pattern_numbers",
]

EDGES = (0, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100)
CABINS = (*((0, edge) for edge in EDGES if edge <= 50), *((edge, 100) for edge in EDGES if edge >= 50))
DECODERS = ("continuous", "pattern")
RULES = ("regular", "one-bit correction", "all outside", "residue mean")
REGULAR, CORRECTED, ALL_OUTSIDE, FALLBACK = range(4)

# Above 1, values lean from the mean towards the median, which lowers the absolute error. Chosen on 25PDB.
SHARPNESS = 1.5

_LOW, _HIGH = np.array(CABINS).T
_PLACE_VALUES = 2 ** np.arange(len(CABINS))[::-1]


def encode(values: ArrayLike) -> np.ndarray:
    """Whether each value lies inside each cabin, ends included: bool, shape (n, 13)."""
    column = np.asarray(values, dtype=float)[:, None]
    return (column >= _LOW) & (column <= _HIGH)


def _checked(answers: ArrayLike, dtype: type) -> np.ndarray:
    array: np.ndarray = np.asarray(answers, dtype=dtype)
    if array.ndim != 2 or array.shape[1] != len(CABINS):
        raise ValueError(f"Expected one column for each of the {len(CABINS)} cabins, got shape {array.shape}.")
    return array


def pattern_numbers(inside: ArrayLike) -> np.ndarray:
    """Each row's pattern as a binary number, with the paper's digits: 0 for inside, first cabin leftmost."""
    return ~_checked(inside, bool) @ _PLACE_VALUES


@cache
def _lookup() -> tuple[np.ndarray, np.ndarray]:
    """The value and the rule for each of the 8,192 patterns."""
    values, rules = np.full(2 ** len(CABINS), np.nan), np.full(2 ** len(CABINS), FALLBACK)
    midpoints = np.array([0, 50, 100, *np.convolve(EDGES, [0.5, 0.5], "valid")])
    for value, inside in zip(midpoints, encode(midpoints), strict=True):
        (number,) = pattern_numbers([inside])
        holes = number + _PLACE_VALUES[np.flatnonzero(inside)[1:-1]]  # one 1 between two 0s
        values[number], rules[number] = value, REGULAR
        values[holes], rules[holes] = value, CORRECTED
    values[-1], rules[-1] = 50, ALL_OUTSIDE
    return values, rules


def decode(inside: ArrayLike, fallback: ArrayLike) -> np.ndarray:
    """The paper's decoder: the midpoint of the range that the 13 answers leave.

    Parameters
    ----------
    inside : bool, shape (n, 13)
        True where an SVM puts the value inside its cabin.
    fallback : float, shape (n,)
        The value for a pattern that is neither regular, one flipped bit from regular, nor all outside.
    """
    values = _lookup()[0][pattern_numbers(inside)]
    return np.where(np.isnan(values), np.asarray(fallback, dtype=float), values)


def decoding_rules(inside: ArrayLike) -> np.ndarray:
    """The index in `RULES` of the rule by which `decode` treats each row."""
    return _lookup()[1][pattern_numbers(inside)]


def decode_continuous(outputs: ArrayLike) -> np.ndarray:
    """Values from the 13 decision values themselves, which are positive inside a cabin.

    Each says how likely the value is to lie beyond that cabin's inner edge. The area under this curve, from
    0 to 100, is the value. As decision values grow, it tends to the paper's midpoints.
    """
    inside = np.clip(0.5 + 0.5 * SHARPNESS * _checked(outputs, float), 0, 1)
    lower = int((_LOW == 0).sum())
    beyond = np.hstack([1 - inside[:, :lower], inside[:, lower:]])
    return np.trapezoid(beyond, np.concatenate([_HIGH[:lower], _LOW[lower:]]), axis=1)
