"""Proteins, their profiles and their labels, as every layer passes them around."""

from dataclasses import dataclass, field

import numpy as np

__all__ = [
    "AMINO_ACIDS",
    "LONGEST_SEQUENCE",
    "MAXIMUM_AREAS",
    "SS3",
    "SS8",
    "SS_RULES",
    "UNKNOWN_RESIDUE",
    "Profile",
    "Protein",
    "reduce_states",
    "residue_codes",
]

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
UNKNOWN_RESIDUE = len(AMINO_ACIDS)
LONGEST_SEQUENCE = 100_000  # twice the longest known protein

# Square ångströms in Ala-X-Ala (Ahmad, Gromiha and Sarai 2003). An unknown residue gets their mean.
_AREAS = (
    *(110.2, 229.0, 146.4, 144.1, 140.4, 178.6, 174.7, 78.7, 181.9, 185.0),
    *(183.1, 205.7, 200.1, 200.7, 141.9, 117.2, 138.7, 240.5, 213.7, 153.7),
)
MAXIMUM_AREAS = np.array([*_AREAS, np.mean(_AREAS)])

SS3, SS8 = "HEC", "HGIEBTSC"
# What each of the eight states becomes, and the rule in words.
SS_RULES = {
    "modern": ("HHHEECCC", "H, G and I are helix; E and B are strand"),
    "classic": ("HHHECCCC", "H, G and I are helix; E is strand"),
    "jpred": ("HCCEECCC", "H is helix; E and B are strand"),
}

_CODES = np.full(256, UNKNOWN_RESIDUE)
_CODES[list(f"{AMINO_ACIDS}UO".encode())] = [AMINO_ACIDS.index(letter) for letter in f"{AMINO_ACIDS}CK"]


def residue_codes(sequence: str) -> np.ndarray:
    """Positions in `AMINO_ACIDS`. U counts as C, O as K, and any other letter as `UNKNOWN_RESIDUE`."""
    return _CODES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def reduce_states(ss8: np.ndarray, rule: str) -> np.ndarray:
    """Three states from eight. An unknown state, which is an empty string, stays unknown."""
    ss3 = np.full(len(ss8), "", "U1")
    for state, reduced in zip(SS8, SS_RULES[rule][0], strict=True):
        ss3[ss8 == state] = reduced
    return ss3


@dataclass(frozen=True, eq=False)
class Profile:
    """What the relatives of a protein say about each of its positions.

    `kind` names the source, which decides what `indel` means: a model that uses it takes only its own kind.
    """

    kind: str
    scores: np.ndarray  # (length, 20) log-odds in half bits, in the order of AMINO_ACIDS
    indel: np.ndarray
    entropy: np.ndarray  # as a share of its maximum

    def __post_init__(self) -> None:
        # One precision, so that a profile gives the same features whatever route it has taken.
        for name in ("scores", "indel", "entropy"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), np.float32))

    def __getitem__(self, positions: np.ndarray) -> "Profile":
        return Profile(self.kind, self.scores[positions], self.indel[positions], self.entropy[positions])


@dataclass(frozen=True, eq=False)
class Protein:
    """One chain. `labels` holds a value for each residue under ``ss3``, ``ss8`` or ``rsa``.

    An unknown label is an empty string or NaN. `breaks` are the positions, from 0, that follow a chain break.
    """

    id: str
    sequence: str
    profile: Profile | None = None
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    breaks: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def segments(self) -> np.ndarray:
        """For each residue, the number of its unbroken stretch, from 0."""
        return np.searchsorted(np.array(self.breaks, int), np.arange(len(self)), side="right")
