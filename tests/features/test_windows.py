from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import QUERY_PSSM

from bioscripts.features.sources import Encoding
from bioscripts.features.windows import encode_protein, window_weights, windows
from bioscripts.io.profiles import alignment_profile, sequence_profile
from bioscripts.io.pssm import read_pssm
from bioscripts.protein import AMINO_ACIDS, Protein


def test_default_is_13_by_22_with_zeros_past_the_ends():
    protein = read_pssm(QUERY_PSSM)
    rows = encode_protein(protein, Encoding()).reshape(len(protein), 13, 22)
    profile = protein.profile
    centre = np.column_stack([np.clip(0.5 + 0.1 * profile.scores, 0, 1), profile.indel, profile.entropy])
    np.testing.assert_allclose(rows[:, 6], centre, atol=1e-6)
    np.testing.assert_array_equal(rows[1:, 5], rows[:-1, 6])
    assert not rows[0, :6].any()
    assert not rows[-1, 7:].any()


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.sampled_from([1, 3, 13, 21]), st.sampled_from([0, 0.5]))
def test_windows_equal_a_plain_loop_and_never_cross_a_break(lengths, width, taper):
    segments = np.repeat(np.arange(len(lengths)), lengths)
    values, weights = 1.0 + np.arange(2 * len(segments)).reshape(-1, 2), window_weights(width, taper)
    expected = np.zeros((len(segments), width, 2))
    for centre, offset in np.ndindex(len(segments), width):
        other = centre + offset - width // 2
        if 0 <= other < len(segments) and segments[other] == segments[centre]:
            expected[centre, offset] = values[other] * weights[offset]
    np.testing.assert_allclose(windows(values, segments, weights), expected.reshape(len(segments), -1), rtol=1e-6)


def test_a_proteins_breaks_reach_its_windows():
    whole = Protein("a", "MKVLGW")
    broken = encode_protein(replace(whole, breaks=(4,)), Encoding("sequence"))
    np.testing.assert_array_equal(broken[4:], encode_protein(Protein("b", "GW"), Encoding("sequence")))


def test_sequence_profile_is_blosum62_with_u_as_c_and_o_as_k():
    scores = sequence_profile("WUOBX").scores
    assert [
        scores[0, AMINO_ACIDS.index("W")],
        scores[1, AMINO_ACIDS.index("C")],
        scores[2, AMINO_ACIDS.index("K")],
    ] == [11, 9, 5]
    np.testing.assert_array_equal(scores[3], scores[4])


def test_alignment_profile():
    profile = alignment_profile(["WKA", "WR.", "WK-", "WR."])
    np.testing.assert_allclose(profile.indel, [0, 0, 0.75])
    assert profile.entropy[0] == 0
    assert 0.9 < profile.entropy[1] / (np.log(2) / np.log(20)) <= 1
    assert {AMINO_ACIDS[code] for code in np.argsort(profile.scores[1])[-2:]} == {"K", "R"}


def test_an_alignment_of_one_row_scores_like_blosum62():
    difference = alignment_profile([AMINO_ACIDS]).scores - sequence_profile(AMINO_ACIDS).scores
    assert np.abs(difference).max() < 0.5
