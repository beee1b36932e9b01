"""Secondary structure in three and eight states."""

from itertools import combinations

import numpy as np

from ..protein import SS3, SS8, SS_RULES
from .calibration import fit_logits, probabilities
from .residues import Residues, is_known
from .settings import Settings
from .task import signs

__all__ = ["SecondaryStructure"]


class SecondaryStructure:
    """Scores are the probabilities of the eight states, or of three where only those were labelled."""

    label = "ss3"
    is_calibrated = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def targets(self, residues: Residues, training: np.ndarray) -> np.ndarray:
        """The three states one against one; then, if asked for, each of the eight against the rest."""
        columns, ss8 = [self._pair_targets(residues.labels("ss3"))], residues.labels("ss8")
        if self._settings.eight_states and self._has_eight_states(residues):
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
        assert outputs is not None
        states, name = (SS8, "ss8") if self._has_eight_states(residues) else (SS3, "ss3")
        labels = residues.labels(name)[rows]
        return fit_logits(outputs[is_known(labels)], labels[is_known(labels)], states, is_balanced=False)

    def scores(self, outputs: np.ndarray, codes: np.ndarray, readout: np.ndarray) -> np.ndarray:
        return probabilities(outputs, readout)

    def decode(self, scores: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        """`ss3` is the most probable state, and `ss8` the most probable of those that reduce to it."""
        has_eight = scores.shape[1] == len(SS8)
        group = np.array([SS3.index(state) for state in (SS_RULES[self._settings.rule][0] if has_eight else SS3)])
        three = scores @ np.eye(len(SS3))[group]
        best = three.argmax(axis=1)
        columns = {"ss3": np.array(list(SS3))[best], **{f"p_{state}": three[:, at] for at, state in enumerate(SS3)}}
        if has_eight:
            columns["ss8"] = np.array(list(SS8))[np.where(group == best[:, None], scores, -1).argmax(axis=1)]
            columns |= {f"p8_{state}": scores[:, at] for at, state in enumerate(SS8)}
        return columns
