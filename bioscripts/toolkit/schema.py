"""Which columns of a file are features and label, and how they become numbers. A model keeps this."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..io.delimited import ID_NAMES, LABEL_NAMES, is_number
from ..io.samples import Samples
from ..svm.kernels import Matrix

__all__ = ["Schema", "learn_schema"]

log = logging.getLogger(__name__)

MOST_CATEGORIES, MOST_CLASSES = 1000, 2000
DENSE_SHARE, ALWAYS_DENSE_FEATURES = 0.2, 200


@dataclass(frozen=True)
class Schema:
    """`features` maps a column to its categories, or to None for numbers. For a LIBSVM file, `indices` is set."""

    label: str
    is_regression: bool
    features: dict[str, list[str] | None]
    has_header: bool = True
    width: int = 0  # columns of the training file
    id_column: str | None = None
    indices: Sequence[int] | None = None  # the first, and one past the last
    is_sparse: bool = False
    match_case: bool = False  # whether "Aa" and "aa" are two categories

    def _key(self, cell: str) -> str:
        return cell if self.match_case else cell.casefold()

    @property
    def feature_names(self) -> list[str]:
        if self.indices:
            return [f"feature {index}" for index in range(*self.indices)]
        return [
            name if categories is None else f"{name}={category}"
            for name, categories in self.features.items()
            for category in categories or [""]
        ]

    def matrix(self, samples: Samples) -> Matrix:
        """NaN stands for a missing number. Each category is a column of 0 and 1."""
        if (samples.indexed is None) != (self.indices is None):
            wanted = "a LIBSVM file" if self.indices else "a table with columns"
            raise InputError(samples.path, f"the model was trained on {wanted}. Give it the same format.")
        if self.indices and samples.indexed is not None:
            X = samples.indexed.copy()
            X.resize(X.shape[0], self.indices[1])
            X = X[:, self.indices[0] :]
            if X.nnz < samples.indexed.nnz:
                log.warning(
                    "%s: indices outside %d to %d were not trained on, and are left out.",
                    samples.path,
                    self.indices[0],
                    self.indices[1] - 1,
                )
            return X if self.is_sparse else X.toarray()
        if not self.has_header and len(samples.columns) not in (self.width, self.width - 1):
            raise InputError(
                samples.path, f"has {len(samples.columns)} columns, and the training file had {self.width}."
            )
        columns = []
        for wanted, categories in self.features.items():
            name = self._counterpart(samples, wanted)
            if categories is None:
                columns.append(samples.numbers(name))
                continue
            cells = np.array(list(map(self._key, samples.columns[name])), object)
            columns += [cells == category for category in categories]
            if unseen := set(cells[~samples.is_missing(name)]) - set(categories):
                log.warning(
                    "%s: column %s has the new category %r, which counts as missing.", samples.path, name, min(unseen)
                )
        return np.column_stack(columns).astype(float)

    def _counterpart(self, samples: Samples, name: str) -> str:
        # Without a header, a file that leaves out the label has its later columns one to the left.
        if not self.has_header and len(samples.columns) < self.width and int(name) > int(self.label):
            name = str(int(name) - 1)
        return _column(samples, name, by_number=False)

    def has_labels(self, samples: Samples) -> bool:
        if not self.has_header and len(samples.columns) < self.width:
            return False
        names = [name for name in samples.columns if name.casefold() == self.label.casefold()]
        return bool(names) and not samples.is_missing(names[0]).all()

    def labels(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a label, and their labels. ``+1``, ``1`` and ``1.0`` are one class."""
        name = _column(samples, self.label, by_number=False)
        rows = np.flatnonzero(~samples.is_missing(name))
        if self.is_regression:
            return rows, samples.numbers(name)[rows]
        cells = samples.columns[name][rows]
        if all(map(is_number, set(cells))) and not ((values := samples.numbers(name)[rows]) % 1).any():
            return rows, values.astype(np.int64) if np.abs(values).max(initial=0) < 2**53 else cells.astype(str)
        # Spellings that differ only in case take the commonest one.
        spelling = {self._key(cell): cell for cell, _ in reversed(Counter(cells).most_common())}
        return rows, np.array([spelling[self._key(cell)] for cell in cells], str)

    def agreement(self, samples: Samples, predicted: np.ndarray) -> str:
        rows, observed = self.labels(samples)
        if self.is_regression:
            return f"MAE {np.abs(predicted[rows] - observed).mean():.4g} on {len(rows):,} labelled rows"
        right = np.array(
            [self._key(str(ours)) == self._key(str(cell)) for ours, cell in zip(predicted[rows], observed, strict=True)]
        )
        return f"accuracy {100 * right.mean():.4g} on {len(rows):,} labelled rows"

    def ids(self, samples: Samples) -> np.ndarray | None:
        names = [name for name in samples.columns if self.id_column and name.casefold() == self.id_column.casefold()]
        return samples.columns[names[0]] if names else None


def _column(samples: Samples, wanted: str, by_number: bool = True) -> str:
    """A column by its name, in any letter case, or by its number from 1."""
    names = list(samples.columns)
    found = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.casefold()]
    if by_number and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        found.append(names[int(wanted) - 1])
    if not found:
        raise InputError(samples.path, f"has no column {wanted!r}. Its columns are: {', '.join(names[:20])}.")
    return found[0]


def _is_regression(samples: Samples, label: str) -> bool:
    if not samples.is_numeric(label):
        return False
    values = samples.numbers(label)
    distinct = np.unique(values[~np.isnan(values)])
    if (distinct % 1).any():
        return True
    if len(distinct) > max(20, len(values) / 20):
        problem = f"the label column {label} has {len(distinct)} different whole numbers."
        raise InputError(samples.path, f"{problem} Pass --regression or --classification, or another --label.")
    return False


def _refuse_mixed_case(samples: Samples, names: Sequence[str]) -> None:
    for name in names:
        spellings: dict[str, str] = {}
        for row in np.flatnonzero(~samples.is_missing(name)).tolist():
            cell = samples.columns[name][row]
            if (first := spellings.setdefault(cell.casefold(), cell)) != cell and not is_number(cell):
                remedy = "Pass --ignore-case if they are the same, else --match-case"
                raise samples.refusal(name, row, f"and also {first!r}. {remedy}")


def learn_schema(
    samples: Samples,
    label: str | None,
    ignore: Sequence[str],
    is_regression: bool | None,
    match_case: bool | None = None,
) -> Schema:
    """By default the label is the column named class, label, target or y, or else the last one."""
    ignored = [_column(samples, name) for name in ignore]
    names = [name for name in samples.columns if name not in ignored] or list(samples.columns)
    named = [
        name
        for wanted in LABEL_NAMES
        for name in names
        if name.casefold() == wanted and (wanted != "y" or "x" not in map(str.casefold, names))
    ]
    label = _column(samples, label) if label else [*named, names[-1]][0]
    if samples.is_missing(label).all():
        raise InputError(samples.path, f"the label column {label} is empty. Choose another with --label.")
    is_regression = _is_regression(samples, label) if is_regression is None else is_regression
    if not is_regression and len(set(samples.columns[label])) > min(MOST_CLASSES, max(20, len(samples.lines) / 2)):
        problem = f"the label column {label} has {len(set(samples.columns[label])):,} classes, too many to learn."
        raise InputError(samples.path, f"{problem} Choose another with --label, or pass --regression.")
    if (X := samples.indexed) is not None:
        if ignore:
            raise InputError(samples.path, "a LIBSVM file has no columns to ignore. Leave out --ignore.")
        is_sparse = X.shape[1] > ALWAYS_DENSE_FEATURES and X.nnz < DENSE_SHARE * X.shape[0] * X.shape[1]
        return Schema(label, is_regression, {}, indices=(int(0 not in X.indices), X.shape[1]), is_sparse=is_sparse)
    features: dict[str, list[str] | None] = {}
    ids = []
    for name in (name for name in names if name != label):
        cells = samples.columns[name][~samples.is_missing(name)]
        categories = (
            None if samples.is_numeric(name) else sorted({cell if match_case else cell.casefold() for cell in cells})
        )
        if name.casefold() in ID_NAMES or (categories and len(categories) > max(10, 0.9 * len(cells))):
            ids.append(name)
        elif categories and len(categories) > MOST_CATEGORIES:
            raise InputError(samples.path, f"column {name} has over {MOST_CATEGORIES:,} categories. Pass --ignore.")
        else:
            features[name] = categories
    if match_case is None:
        _refuse_mixed_case(samples, [label, *(name for name, categories in features.items() if categories)])
    if not features:
        raise InputError(samples.path, "has no column of features besides its label and ids.")
    left_out = f"; left out as ids: {', '.join(ids)}" if ids else ""
    log.info("%s: the label is column %s, with %d columns of features%s.", samples.path, label, len(features), left_out)
    return Schema(
        label,
        is_regression,
        features,
        samples.has_header,
        len(samples.columns),
        next(iter(ids + ignored), None),
        match_case=bool(match_case),
    )
