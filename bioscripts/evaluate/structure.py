"""Figures and tables for secondary structure."""

import numpy as np

from ..protein import SS3, SS8
from ..tasks.residues import is_known
from .bootstrap import Bootstrap, Figure, figure_columns, ratio
from .scored import Evaluation, Scored, Table
from .sov import segment_overlap

__all__ = ["evaluate_structure"]

CONFIDENCE_BINS = 10


def evaluate_structure(scored: Scored) -> Evaluation:
    bootstrap, observed, predicted = scored.bootstrap, scored.observed("ss3"), scored.predicted["ss3"]
    overlaps = _overlaps(scored, observed, predicted)
    classes = {
        state: _class_figures(bootstrap, observed == state, predicted == state) | {"sov": 100 * ratio(*overlaps[state])}
        for state in SS3
    }
    figures = {"q3": bootstrap.percent(observed == predicted)}
    tables = [
        Table("classes", "Three states", _class_rows(classes, observed)),
        Table(
            "confusion", "Three states: percent of each observed state", _confusion(bootstrap, observed, predicted, SS3)
        ),
    ]
    if "ss8" in scored.predicted and (known := is_known(eight := scored.observed("ss8"))).any():
        called = np.where(known, scored.predicted["ss8"], "")
        figures["q8"] = bootstrap.percent(eight == called, known)
        each = {state: _class_figures(bootstrap, eight == state, called == state, known) for state in SS8}
        tables += [
            Table("classes8", "Eight states", _class_rows(each, eight)),
            Table(
                "confusion8", "Eight states: percent of each observed state", _confusion(bootstrap, eight, called, SS8)
            ),
        ]
    figures["sov"] = 100 * ratio(*np.sum(list(overlaps.values()), axis=0))
    figures |= {f"mcc_{state}": classes[state]["mcc"] for state in SS3}
    figures["ece"], calibration = _calibration(scored, observed == predicted)
    return Evaluation(figures, [*tables, calibration], {})


def _class_figures(
    bootstrap: Bootstrap, is_observed: np.ndarray, is_predicted: np.ndarray, where: np.ndarray | None = None
) -> dict[str, Figure]:
    return {
        "accuracy": bootstrap.percent(is_predicted, is_observed),
        "precision": bootstrap.percent(is_observed, is_predicted),
        "mcc": bootstrap.correlation(is_observed, is_predicted, where),
    }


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
    sums = np.zeros((len(SS3), 2, len(scored.bootstrap.present)))
    for stretch in np.split(np.arange(len(observed)), starts):
        pair = "".join(observed[stretch]), "".join(predicted[stretch])
        sums[:, :, scored.bootstrap.chains[stretch[0]]] += [segment_overlap(*pair, state) for state in SS3]
    total = scored.bootstrap.total_by_chain
    return {state: (total(score), total(normaliser)) for state, (score, normaliser) in zip(SS3, sums, strict=True)}


def _calibration(scored: Scored, is_right: np.ndarray) -> tuple[Figure, Table]:
    """The expected calibration error, and accuracy by the probability of the predicted state."""
    bootstrap = scored.bootstrap
    confidence = np.max([scored.predicted[f"p_{state}"] for state in SS3], axis=0)
    bins = np.minimum((confidence * CONFIDENCE_BINS).astype(int), CONFIDENCE_BINS - 1)
    rows, gaps = [], []
    for index in np.unique(bins):
        inside = bins == index
        gaps.append(np.abs(bootstrap.mean((confidence - is_right) * inside)))
        figures = {
            "expected": 100 * bootstrap.mean(confidence, inside),
            "accuracy": bootstrap.percent(is_right, inside),
        }
        span = f"{index / CONFIDENCE_BINS:.1f} to {(index + 1) / CONFIDENCE_BINS:.1f}"
        rows.append({"probability": span, "residues": int(inside.sum()), **figure_columns(figures)})
    return np.sum(gaps, axis=0), Table("calibration", "Accuracy by predicted probability", rows)
