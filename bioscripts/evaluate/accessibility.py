"""Figures and tables for solvent accessibility: those of the SVM-Cabins paper."""

from itertools import pairwise

import numpy as np

from ..cabins.coding import CABINS, DECODERS, RULES, decode, decoding_rules, encode, pattern_numbers
from ..protein import AMINO_ACIDS, MAXIMUM_AREAS
from ..tasks.accessibility import Accessibility
from .bootstrap import figure_columns
from .quantity import Errors
from .scored import Evaluation, Scored, Table

__all__ = ["evaluate_accessibility"]

LENGTH_EDGES = (0, 100, 200, 300, 400)
IRREGULAR_PATTERNS_SHOWN = 10


def evaluate_accessibility(scored: Scored) -> Evaluation:
    errors, inside = Errors(scored, "rsa"), scored.scores[:, : len(CABINS)] > 0
    area_errors = np.abs(errors.predicted - errors.observed) * MAXIMUM_AREAS[scored.codes] / 100
    figures = errors.figures() | {"mae_area": scored.bootstrap.mean(area_errors)}
    rules, lengths = decoding_rules(inside), scored.residues.lengths[scored.chains]
    tens = np.clip(np.ceil(errors.observed / 10) - 1, 0, 9)
    by_rule = {name: rules == index for index, name in enumerate(RULES)}
    by_range = {f"{10 * ten} to {10 * ten + 10}": tens == ten for ten in range(10)}
    by_residue = {letter: scored.codes == code for code, letter in enumerate(AMINO_ACIDS)}
    by_length = {f"{low + 1} to {high}": (lengths > low) & (lengths <= high) for low, high in pairwise(LENGTH_EDGES)}
    by_length[f"over {LENGTH_EDGES[-1]}"] = lengths > LENGTH_EDGES[-1]
    tables = [
        Table("methods", "Other methods on the same residues", _methods(scored, errors)),
        Table(
            "cabins",
            "Accuracy of each cabin",
            _cabins(scored, encode(errors.observed), inside),
            chart=("bars", "cabin", "accuracy"),
        ),
        Table(
            "patterns",
            "Output patterns (0 is inside)",
            _patterns(errors, inside, rules),
            chart=("bars", "pattern", "percent"),
        ),
        Table("rules", "Decoding rules", errors.rows("rule", by_rule)),
        Table(
            "by_range",
            "Error by observed accessibility",
            errors.rows("range", by_range),
            chart=("bars", "range", "mae"),
        ),
        Table(
            "by_residue",
            "Error by amino acid",
            errors.rows("amino_acid", by_residue),
            chart=("bars", "amino_acid", "mae"),
        ),
        Table("by_length", "Error by chain length", errors.rows("length", by_length), chart=("bars", "length", "mae")),
        errors.density(0, 100),
    ]
    return Evaluation(figures, tables, {name: errors.figures(where) for name, where in scored.subsets.items()})


def _methods(scored: Scored, errors: Errors) -> list[dict]:
    settings = scored.held_out.settings
    predictions = {
        f"cabins, {name} decoder": Accessibility(settings.changed(decoder=name)).decode(scored.scores, scored.codes)[
            "rsa"
        ]
        for name in DECODERS
    }
    predictions |= {name: rsa[scored.rows] for name, rsa in scored.held_out.baselines.items()}
    predictions["mean of the residue type"] = scored.scores[:, len(CABINS)]
    return [{"method": name, **figure_columns(errors.figures(predicted=rsa))} for name, rsa in predictions.items()]


def _cabins(scored: Scored, observed: np.ndarray, predicted: np.ndarray) -> list[dict]:
    rows = []
    for (low, high), is_inside, is_called in zip(CABINS, observed.T, predicted.T, strict=True):
        figures = {
            "percent_inside": scored.bootstrap.percent(is_inside),
            "accuracy": scored.bootstrap.percent(is_inside == is_called),
            "mcc": scored.bootstrap.correlation(is_inside, is_called),
        }
        rows.append({"cabin": f"[{low}, {high}]", **figure_columns(figures)})
    return rows


def _patterns(errors: Errors, inside: np.ndarray, rules: np.ndarray) -> list[dict]:
    """Every regular pattern that occurs, in order of value, then the commonest of the others."""
    numbers = pattern_numbers(inside)
    _, examples, counts = np.unique(numbers, return_index=True, return_counts=True)
    examples = examples[np.argsort(-counts, kind="stable")]
    values = dict(zip(examples, decode(inside[examples], np.nan), strict=True))
    regular = sorted(examples[rules[examples] == RULES.index("regular")], key=values.__getitem__)
    others = [example for example in examples if example not in regular][:IRREGULAR_PATTERNS_SHOWN]
    return [
        {
            # The space keeps a spreadsheet from reading it as a number. It parts the two families of cabins.
            "pattern": f"{numbers[example] >> 6:07b} {numbers[example] & 63:06b}",
            "rule": RULES[rules[example]],
            "decoded": values[example],
            **errors.row(numbers == numbers[example]),
        }
        for example in [*regular, *others]
    ]
