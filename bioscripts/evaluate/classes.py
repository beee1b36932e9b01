"""Figures and tables for labels that are classes."""

import numpy as np

from ..protein import DISORDERED, NOT_FOLDS, ORDERED, UNKNOWN_FOLD
from .bootstrap import Bootstrap, Figure, figure_columns, ratio
from .scored import Evaluation, Scored, Table

__all__ = ["calibration", "class_figures", "evaluate_classes"]

CONFIDENCE_BINS, SCORE_BINS, TOP = 10, 500, 5
MOST_IN_DETAIL = 40  # classes that get intervals and a confusion matrix


def class_figures(
    bootstrap: Bootstrap, is_observed: np.ndarray, is_predicted: np.ndarray, where: np.ndarray | None = None
) -> dict[str, Figure]:
    return {
        "accuracy": bootstrap.percent(is_predicted, is_observed),
        "precision": bootstrap.percent(is_observed, is_predicted),
        "mcc": bootstrap.correlation(is_observed, is_predicted, where),
    }


def calibration(scored: Scored, confidence: np.ndarray, is_right: np.ndarray) -> tuple[Figure, Table]:
    """The expected calibration error, and accuracy by the probability of the predicted class."""
    bootstrap = scored.bootstrap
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
        rows.append({"probability": span, scored.residues.unit: int(inside.sum()), **figure_columns(figures)})
    table = Table("calibration", "Accuracy by predicted probability", rows, ("diagonal", "expected", "accuracy"))
    return np.sum(gaps, axis=0), table


def evaluate_classes(scored: Scored) -> Evaluation:
    settings, bootstrap, unit = scored.held_out.settings, scored.bootstrap, scored.residues.unit
    classes = np.array((DISORDERED, ORDERED) if settings.task == "disorder" else settings.classes)
    observed = scored.observed(scored.task.label)
    called = scored.predicted.get(scored.task.label, classes[scored.scores.argmax(axis=1)])
    is_choice = ~np.isin(classes, NOT_FOLDS) | (settings.task != "fold")
    if is_open := not is_choice.all():
        observed = np.where(np.isin(observed, classes[is_choice]), observed, UNKNOWN_FOLD)
    names, codes = np.unique(np.concatenate([observed, called]), return_inverse=True)
    seen, made = np.split(codes, 2)
    is_right = observed == called
    chances = scored.scores[:, is_choice]
    ranked = classes[is_choice][np.argsort(-chances, axis=1, kind="stable")[:, :TOP]] == observed[:, None]

    def main_figures(where: np.ndarray) -> dict[str, Figure]:
        figures = {"accuracy": bootstrap.percent(is_right, where)}
        is_known, is_named = where & (observed != UNKNOWN_FOLD), called != UNKNOWN_FOLD
        if len(classes) > 2 * TOP:
            figures["top5"] = bootstrap.percent(ranked.any(axis=1), is_known if is_open else where)
        if is_open:
            figures |= {
                "top1": bootstrap.percent(ranked[:, 0], is_known),
                "named": bootstrap.percent(is_named, where),
                "named_right": bootstrap.percent(is_right, where & is_named),
                "unknown_right": bootstrap.percent(~ranked[:, 0], where & ~is_named),
            }
        return figures

    figures = main_figures(np.ones(len(observed), bool)) | _overall(bootstrap, seen, made, len(names))
    tables = [Table("classes", "Each class", _class_rows(scored, names, seen, made))]
    if len(names) <= MOST_IN_DETAIL:
        counts = np.bincount(seen * len(names) + made, minlength=len(names) ** 2).reshape(len(names), -1)
        rows = [
            {
                "observed": str(name),
                unit: int(row.sum()),
                **{f"as_{call}": 100 * float(n / row.sum()) for call, n in zip(names, row, strict=True)},
            }
            for name, row in zip(names, counts, strict=True)
            if row.sum()
        ]
        tables.append(
            Table("confusion", "Percent of each observed class", rows, ("matrix",), is_printed=len(names) <= 12)
        )
    if rivals := scored.held_out.baselines:
        calls = {**{name: values[scored.rows] for name, values in rivals.items()}, "combiner": called}
        groups = {"accuracy": np.ones(len(observed), bool), **scored.subsets}
        rows = [
            {
                "method": name,
                **figure_columns({key: bootstrap.percent(each == observed, where) for key, where in groups.items()}),
            }
            for name, each in calls.items()
        ]
        tables.insert(
            0, Table("codings", "Each coding, the jury and the combiner", rows, ("bars", "method", "accuracy"))
        )
    if len(classes) == 2:
        rare = int(settings.task != "disorder" and (observed == classes[1]).sum() <= (observed == classes[0]).sum())
        areas, curves = _curves(bootstrap, observed == classes[rare], scored.scores[:, rare], str(classes[rare]))
        figures, tables = figures | areas, tables + curves
    figures["ece"], table = calibration(scored, chances.max(axis=1), ranked[:, 0])
    return Evaluation(figures, [*tables, table], {name: main_figures(where) for name, where in scored.subsets.items()})


def _overall(bootstrap: Bootstrap, seen: np.ndarray, made: np.ndarray, count: int) -> dict[str, Figure]:
    """The mean accuracy of the classes, and Matthews's coefficient for any number of them (Gorodkin 2004)."""
    observed, called, right = (
        bootstrap.totals(*each) for each in ((seen, count), (made, count), (seen, count, seen == made))
    )
    total = observed.sum(axis=1)
    spread = (total**2 - np.square(observed).sum(axis=1)) * (total**2 - np.square(called).sum(axis=1))
    return {
        "balanced_accuracy": 100 * np.nanmean(ratio(right, observed), axis=1),
        "mcc": ratio(right.sum(axis=1) * total - (observed * called).sum(axis=1), np.sqrt(spread)),
    }


def _class_rows(scored: Scored, names: np.ndarray, seen: np.ndarray, made: np.ndarray) -> list[dict]:
    def figures(at: int) -> dict[str, float]:
        if len(names) <= MOST_IN_DETAIL:
            return figure_columns(class_figures(scored.bootstrap, seen == at, made == at))
        return {"accuracy": 100 * float((made[seen == at] == at).mean())}

    return [
        {"class": str(names[at]), scored.residues.unit: int((seen == at).sum()), **figures(at)}
        for at in np.unique(seen)
    ]


def _curves(
    bootstrap: Bootstrap, is_positive: np.ndarray, chances: np.ndarray, name: str
) -> tuple[dict[str, Figure], list[Table]]:
    """ROC and precision-recall, at up to `SCORE_BINS` thresholds."""
    thresholds = np.unique(
        np.quantile(chances, np.linspace(0, 1, SCORE_BINS), method="lower") if len(chances) > SCORE_BINS else chances
    )
    bins = len(thresholds) - np.searchsorted(thresholds, chances, side="right")
    true, false = (bootstrap.totals(bins, len(thresholds), each).cumsum(axis=1) for each in (is_positive, ~is_positive))
    recall, fallout = ratio(true, true[:, -1:]), ratio(false, false[:, -1:])
    precision = np.nan_to_num(ratio(true, true + false))
    figures = {
        "auc": (np.diff(fallout, prepend=0) * (recall - np.diff(recall, prepend=0) / 2)).sum(axis=1),
        "average_precision": (np.diff(recall, prepend=0) * precision).sum(axis=1),
    }
    points = np.column_stack([thresholds[::-1], fallout[0], recall[0], precision[0]])
    rows = [
        dict(zip(("threshold", "false_positives", "recall", "precision"), point, strict=True))
        for point in (100 * points).tolist()
    ]
    return figures, [
        Table(
            "roc", f"ROC curve of {name}, in percent", rows, ("diagonal", "false_positives", "recall"), is_printed=False
        ),
        Table(
            "precision_recall",
            f"Precision and recall of {name}, in percent",
            rows,
            ("curve", "recall", "precision"),
            is_printed=False,
        ),
    ]
