from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.svm import SVC
from support import noisy_classes

from bioscripts.cabins import CABINS, CabinRegressor, decode, decode_continuous, encode

REGULAR = {
    "0000000111111": 0,
    "1000000111111": 2.5,
    "1100000111111": 7.5,
    "1110000111111": 15,
    "1111000111111": 25,
    "1111100111111": 35,
    "1111110111111": 45,
    "1111110011111": 50,
    "1111111011111": 55,
    "1111111001111": 65,
    "1111111000111": 75,
    "1111111000011": 85,
    "1111111000001": 95,
    "1111111000000": 100,
}


def inside(*patterns):
    return np.array([[bit == "0" for bit in pattern] for pattern in patterns])


def by_the_paper(pattern, fallback):
    flipped = [pattern[: at + 1] + "0" + pattern[at + 2 :] for at in range(11) if pattern[at : at + 3] == "010"]
    values = [REGULAR[candidate] for candidate in (pattern, *flipped) if candidate in REGULAR]
    return values[0] if values else 50 if "0" not in pattern else fallback


def test_cabins_grow_from_both_ends():
    assert CABINS[:7] == ((0, 0), (0, 5), (0, 10), (0, 20), (0, 30), (0, 40), (0, 50))
    assert CABINS[7:] == ((50, 100), (60, 100), (70, 100), (80, 100), (90, 100), (100, 100))


def test_every_pattern_is_decoded_as_specified():
    patterns = ["".join(bits) for bits in product("01", repeat=13)]
    fallback = -1.0 - np.arange(len(patterns))
    assert decode(inside(*patterns), fallback).tolist() == list(map(by_the_paper, patterns, fallback))


def test_the_papers_corrections():
    assert decode(inside("1100100111111", "1010000111111", "1010100111111"), [1, 1, 22.8]).tolist() == [7.5, 2.5, 22.8]


def test_a_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"13 cabins, got shape \(2, 12\)"):
        decode(np.ones((2, 12), bool), [0, 0])


@given(st.floats(0, 100))
def test_perfect_cabins_are_at_most_five_off(value):
    answers = encode([value])
    assert abs(decode(answers, [np.nan])[0] - value) <= 5
    assert decode_continuous(np.where(answers, 1, -1)) == pytest.approx(decode(answers, [np.nan]))


@given(arrays(float, 13, elements=st.floats(-3, 3)), st.integers(0, 12))
def test_continuous_decoder_is_bounded_and_monotonic(outputs, cabin):
    before, after = decode_continuous([outputs, outputs + 0.3 * np.eye(13)[cabin]])
    assert 0 <= before <= 100
    assert (after - before) * (-1 if cabin < 7 else 1) >= -1e-9


def test_regressor_is_thirteen_libsvm_classifiers_and_the_decoder():
    X, _, score = noisy_classes(700)
    y = np.clip(35 + 25 * score, 0, 100)
    model = CabinRegressor(C=2, gamma=0.2).fit(X[:500], y[:500])
    expected = [SVC(C=2, gamma=0.2).fit(X[:500], each).decision_function(X[500:]) for each in encode(y[:500]).T]
    outputs = model.cabin_outputs(X[500:])
    np.testing.assert_allclose(outputs, np.transpose(expected), atol=0.01)
    np.testing.assert_array_equal(model.predict(X[500:]), decode(outputs > 0, np.full(200, y[:500].mean())))
    by_pattern = np.abs(model.predict(X[500:]) - y[500:]).mean()
    assert np.abs(model.set_params(decoder="continuous").predict(X[500:]) - y[500:]).mean() < by_pattern


def test_an_empty_cabin_is_never_entered():
    X, _, score = noisy_classes(200)
    assert CabinRegressor().fit(X, np.clip(20 + 5 * score, 11, 39)).predict(X).max() <= 35


def test_cabins_stretch_to_values_beyond_the_scale():
    X, _, score = noisy_classes(400)
    with pytest.warns(UserWarning, match="not within 0 to 100"):
        assert CabinRegressor(C=10).fit(X, 300 * score).score(X, 300 * score) > 0.7
