"""Secondary structure in three and eight states."""

from itertools import combinations

import numpy as np

from ..protein import SS3, SS8, SS_RULES
from .residues import Residues, is_known
from .settings import Settings
from .task import signs

__all__ = ["SecondaryStructure"]

NEVER = -30.0  # the logit of a state that no training residue has


class SecondaryStructure:
    """Scores are the probabilities of the eight states, or of three where only those were labelled."""

    label = "ss3"
    is_calibrated = True

    def targets(self, residues: Residues, settings: Settings) -> np.ndarray:
        """The three states one against one; then, if asked for, each of the eight against the rest."""
        columns, ss8 = [self._pair_targets(residues.labels("ss3"))], residues.labels("ss8")
        if settings.eight_states and self._has_eight_states(residues):
            columns += [signs(ss8 == state, is_known(ss8)) for state in SS8]
        return np.column_stack(columns)

    def merit(self, outputs: np.ndarray, residues: Residues, rows: np.ndarray) -> float:
        """The percentage of residues whose own state wins both of its pairs."""
        pairs = self._pair_targets(residues.labels("ss3")[rows])
        return 100 * float((pairs * outputs[:, : pairs.shape[1]] >= 0).all(axis=1).mean())

    def _pair_targets(self, ss3: np.ndarray) -> np.ndarray:
        return np.column_stack([signs(ss3 == pair[0], np.isin(ss3, pair)) for pair in combinations(SS3, 2)])

    def _has_eight_states(self, residues: Residues) -> bool:
        return 2 * is_known(residues.labels("ss8")).sum() > is_known(residues.labels("ss3")).sum()

    def learn_readout(self, residues: Residues, rows: np.ndarray, outputs: np.ndarray | None) -> np.ndarray:
        """Multinomial logistic weights, shape (SVMs + 1, states); the last row is the intercept."""
        from sklearn.linear_model import LogisticRegression  # slow to import, and not needed to predict

        assert outputs is not None
        states, name = (SS8, "ss8") if self._has_eight_states(residues) else (SS3, "ss3")
        labels = residues.labels(name)[rows]
        known = is_known(labels)
        seen = [states.index(state) for state in np.unique(labels[known])]
        readout = np.zeros((outputs.shape[1] + 1, len(states)))
        readout[-1] = NEVER
        readout[-1, seen] = 0
        if len(seen) > 1:
            fit = LogisticRegression(solver="newton-cholesky").fit(outputs[known].astype(float), labels[known])
            # With two states, scikit-learn gives only the second one's logit.
            readout[:, seen[-len(fit.coef_) :]] = np.vstack([fit.coef_.T, fit.intercept_])
        return readout

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray:
        logits = outputs @ readout[:-1] + readout[-1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def decode(self, scores: np.ndarray, codes: np.ndarray, settings: Settings) -> dict[str, np.ndarray]:
        """`ss3` is the most probable state, and `ss8` the most probable of those that reduce to it."""
        has_eight = scores.shape[1] == len(SS8)
        group = np.array([SS3.index(state) for state in (SS_RULES[settings.rule][0] if has_eight else SS3)])
        three = scores @ np.eye(len(SS3))[group]
        best = three.argmax(axis=1)
        columns = {"ss3": np.array(list(SS3))[best], **{f"p_{state}": three[:, at] for at, state in enumerate(SS3)}}
        if has_eight:
            columns["ss8"] = np.array(list(SS8))[np.where(group == best[:, None], scores, -1).argmax(axis=1)]
        return columns
