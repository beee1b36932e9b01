from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioscripts.errors import CabinsError
from bioscripts.features.codings import Coding
from bioscripts.features.npeptide import frequencies, letter_codes


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=15), min_size=1, max_size=4),
    st.integers(1, 4),
    st.integers(1, 5),
)
def test_frequencies_are_those_of_plain_counting(chains, n, parts):
    found = frequencies(list(map(np.array, chains)), 3, n, parts).toarray().reshape(len(chains), parts, -1)
    for chain, rows in zip(chains, found, strict=True):
        for part, row in enumerate(rows):
            starts = [at for at in range(len(chain) - n + 1) if at * parts // len(chain) == part]
            counts = Counter(tuple(chain[at : at + n]) for at in starts if 3 not in chain[at : at + n])
            np.testing.assert_allclose(
                row, [counts[run] / max(counts.total(), 1) for run in product(range(3), repeat=n)]
            )


def test_groups_and_sparseness():
    assert letter_codes("DEKRHSTNQCGFWYAVLIMPX", "groups").tolist() == [0] * 5 + [1] * 6 + [2] * 3 + [3] * 6 + [4]
    row = Coding.named("aa4").encode([letter_codes("MKVLA", "aa")])
    assert (row.shape, row.nnz) == ((1, 160_001), 3)


@pytest.mark.parametrize("name", ["aa5", "aa1/6", "dna2", "esm2-35m:7", "esm2-35m/2"])
def test_names_that_are_no_coding(name):
    with pytest.raises(CabinsError, match=name):
        Coding.named(name)
