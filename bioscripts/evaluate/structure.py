"""Figures and tables for secondary structure."""

import numpy as np

from ..protein import SS3, SS8
from ..tasks.residues import is_known
from .bootstrap import Bootstrap, Figure, figure_columns, ratio
from .classes import calibration, class_figures
from .scored import Evaluation, Scored, Table
from .sov import segment_overlap

__all__ = ["evaluate_structure"]


def evaluate_structure(scored: Scored) -> Evaluation:
    bootstrap, observed, predicted = scored.bootstrap, scored.observed("ss3"), scored.predicted["ss3"]
    overlaps = _overlaps(scored, observed, predicted)
    classes = {
        state: class_figures(bootstrap, observed == state, predicted == state) | {"sov": 100 * ratio(*overlaps[state])}
        for state in SS3
    }
    figures = {"q3": bootstrap.percent(observed == predicted)}
    tables = [
        Table("classes", "Three states", _class_rows(classes, observed)),
        Table(
            "confusion",
            "Three states: percent of each observed state",
            _confusion(bootstrap, observed, predicted, SS3),
            chart=("matrix",),
        ),
    ]
    if "ss8" in scored.predicted and (known := is_known(eight := scored.observed("ss8"))).any():
        called = np.where(known, scored.predicted["ss8"], "")
        figures["q8"] = bootstrap.percent(eight == called, known)
        each = {state: class_figures(bootstrap, eight == state, called == state, known) for state in SS8}
        tables += [
            Table("classes8", "Eight states", _class_rows(each, eight)),
            Table(
                "confusion8",
                "Eight states: percent of each observed state",
                _confusion(bootstrap, eight, called, SS8),
                chart=("matrix",),
            ),
        ]
    figures["sov"] = 100 * ratio(*np.sum(list(overlaps.values()), axis=0))
    figures |= {f"mcc_{state}": classes[state]["mcc"] for state in SS3}
    confidence = np.max([scored.predicted[f"p_{state}"] for state in SS3], axis=0)
    figures["ece"], table = calibration(scored, confidence, observed == predicted)
    subsets = {name: {"q3": bootstrap.percent(observed == predicted, where)} for name, where in scored.subsets.items()}
    return Evaluation(figures, [*tables, table], subsets)


def _class_rows(classes: dict[str, dict[str, Figure]], observed: np.ndarray) -> list[dict]:
    return [
        {"state": state, "residues": int((observed == state).sum()), **figure_columns(figures)}
        for state, figures in classes.items()
    ]


def _confusion(bootstrap: Bootstrap, observed: np.ndarray, predicted: np.ndarray, states: str) -> list[dict]:
    return [
        {
            "observed": state,
            "residues": int((observed == state).sum()),
            **figure_columns(
                {f"as_{call}": bootstrap.percent(predicted == call, observed == state) for call in states}
            ),
        }
        for state in states
    ]


def _overlaps(scored: Scored, observed: np.ndarray, predicted: np.ndarray) -> dict[str, tuple[Figure, Figure]]:
    """SOV's score and normaliser for each state. No segment runs across a break or an unlabelled residue."""
    starts = np.flatnonzero((np.diff(scored.rows) > 1) | (np.diff(scored.residues.segments[scored.rows]) > 0)) + 1
    sums = np.zeros((len(SS3), 2, scored.bootstrap.count))
    for stretch in np.split(np.arange(len(observed)), starts):
        pair = "".join(observed[stretch]), "".join(predicted[stretch])
        sums[:, :, scored.bootstrap.chains[stretch[0]]] += [segment_overlap(*pair, state) for state in SS3]
    total = scored.bootstrap.total_by_chain
    return {state: (total(score), total(normaliser)) for state, (score, normaliser) in zip(SS3, sums, strict=True)}
