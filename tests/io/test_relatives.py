import numpy as np
import pytest
from support import random_sequences

from bioscripts.io import relatives
from bioscripts.io.profiles import BACKGROUND, sequence_profile
from bioscripts.protein import AMINO_ACIDS


def mutated(sequence, identity, seed):
    """With likely substitutions, and a gap."""
    random, odds = np.random.default_rng(seed), np.exp2(sequence_profile(sequence).scores / 2) * BACKGROUND
    odds[range(len(sequence)), [AMINO_ACIDS.index(letter) for letter in sequence]] = 0
    letters = [
        old if random.random() < identity else random.choice(list(AMINO_ACIDS), p=row / row.sum())
        for old, row in zip(sequence, odds, strict=True)
    ]
    return "".join(letters[:70] + letters[74:])


@pytest.mark.parametrize("strangers", [10, 1500], ids=["every pair", "by shared words"])
def test_distant_relatives_are_found_among_strangers(strangers):
    sequences = random_sequences(strangers + 40, 150, 250)
    cousins = [mutated(sequence, 0.35, seed) for seed, sequence in enumerate(sequences[:40])]
    heads = relatives.families(sequences + cousins)
    assert sum(first == second for first, second in zip(heads, heads[-40:], strict=False)) >= 39
    assert len(set(heads[:-40])) >= 0.998 * len(sequences)  # a query has one chance in 1,000 of a false hit
    assert relatives.families((sequences + cousins)[::-1]) == heads[::-1]


def test_tags_and_repeats_relate_nothing_but_a_shared_domain_does():
    first, second, domain, long = *random_sequences(3, 100, 100), *random_sequences(1, 7000, 7000, seed=1)
    tag, repeat = "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS", "QQQQPQQQQA" * 9
    queries = [tag + second, second + repeat, second + domain, long[:5000] + domain + long[5000:], "MK", "W"]
    assert relatives.have_relatives(queries, [tag + first + repeat, domain, "MK"]) == [
        False,
        False,
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("count", [20, 400], ids=["every pair", "by shared words"])
def test_peptides_and_repeats_are_related_to_their_near_copies(count):
    parents = [*random_sequences(count, 9, 12), "MARYRCCRSQSRSRYYRQRQRSRRRRRRSCQTRRRAMRCCRPRYRPRCRRH"]
    heads = relatives.families([*parents, *(parent[:4] + "W" + parent[5:] for parent in parents)])
    assert heads[: len(parents)] == heads[len(parents) :]
    assert len(set(heads)) == len(parents)


def test_a_crowd_of_variants_does_not_hide_a_relative():
    (first,) = random_sequences(1, 110, 110)
    variants = [
        each[:at] + aa + each[at + 1 :]
        for each in (first, mutated(first, 0.7, 0))
        for at in range(100)
        for aa in "WCHM"
    ]
    assert len(set(relatives.families(variants))) == 1
