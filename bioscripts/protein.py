"""Proteins, their profiles and their labels, as every layer passes them around."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

__all__ = [
    "AMINO_ACIDS",
    "DISORDERED",
    "LONGEST_SEQUENCE",
    "MAXIMUM_AREAS",
    "NOT_FOLDS",
    "ORDERED",
    "PROTEIN_TASKS",
    "RESIDUE_TASKS",
    "SHUFFLED",
    "SS3",
    "SS8",
    "SS_RULES",
    "TIEN_AREAS",
    "UNKNOWN_FOLD",
    "UNKNOWN_RESIDUE",
    "Profile",
    "Protein",
    "label_name",
    "reduce_states",
    "residue_codes",
    "task_names",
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

RESIDUE_TASKS, PROTEIN_TASKS = ("ss", "asa", "disorder"), ("fold", "location")
DISORDERED, ORDERED = "D", "O"
UNKNOWN_FOLD, SHUFFLED = "unknown", "shuffled"
NOT_FOLDS = (UNKNOWN_FOLD, SHUFFLED)  # a model learns them apart, and calls both unknown
SS3, SS8 = "HEC", "HGIEBTSC"
# What each of the eight states becomes, and the rule in words.
SS_RULES = {
    "modern": ("HHHEECCC", "H, G and I are helix; E and B are strand"),
    "classic": ("HHHECCCC", "H, G and I are helix; E is strand"),
    "jpred": ("HCCEECCC", "H is helix; E and B are strand"),
}

# Of Gly-X-Gly, in theory (Tien et al. 2013): NetSurfP's scale.
_TIEN = (129, 274, 195, 193, 167, 225, 223, 104, 224, 197, 201, 236, 224, 240, 159, 155, 172, 285, 263, 174)
TIEN_AREAS = np.array([*_TIEN, np.mean(_TIEN)])

_CODES = np.full(256, UNKNOWN_RESIDUE)
_CODES[list(f"{AMINO_ACIDS}UO".encode())] = [AMINO_ACIDS.index(letter) for letter in f"{AMINO_ACIDS}CK"]


def residue_codes(sequence: str) -> np.ndarray:
    """Positions in `AMINO_ACIDS`. U counts as C, O as K, and any other letter as `UNKNOWN_RESIDUE`."""
    return _CODES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def label_name(text: str) -> str:
    """The name of a column or task in one spelling, which is also safe as a file name: ``Tm (C)`` is ``tm_c``."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def task_names(text: str) -> list[str]:
    """From a list with commas. Spaces also part the built-in tasks, but may stand within a column's name."""
    is_built_in = set(text.lower().replace(",", " ").split()) <= {*RESIDUE_TASKS, *PROTEIN_TASKS}
    return list(dict.fromkeys(filter(None, map(label_name, re.split(r"[,\s]" if is_built_in else ",", text)))))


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

    def as_matrix(self) -> np.ndarray:
        return np.column_stack([self.scores, self.indel, self.entropy])

    @classmethod
    def from_matrix(cls, kind: str, values: np.ndarray) -> "Profile":
        values = values.reshape(-1, len(AMINO_ACIDS) + 2)
        return cls(kind, values[:, :-2], values[:, -2], values[:, -1])

    def __getitem__(self, positions: np.ndarray) -> "Profile":
        return Profile(self.kind, self.scores[positions], self.indel[positions], self.entropy[positions])


@dataclass(frozen=True, eq=False)
class Protein:
    """One chain. `labels` holds a value for each residue, such as ``ss8`` or ``rsa``; `traits` one for the chain.

    An unknown label is an empty string or NaN. `breaks` are the positions, from 0, that follow a chain break.
    """

    id: str
    sequence: str
    profile: Profile | None = None
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    breaks: tuple[int, ...] = ()
    traits: Mapping[str, str | float] = field(default_factory=dict)
    kin: str = ""  # shared by proteins that folds must keep together
    alignment: str = ""  # as A3M, where it is to be written out again
    note: str = ""  # for proteins.tsv

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def segments(self) -> np.ndarray:
        """For each residue, the number of its unbroken stretch, from 0."""
        return np.searchsorted(np.array(self.breaks, int), np.arange(len(self)), side="right")

    def without(self, is_dropped: np.ndarray) -> "Protein":
        """With a chain break where positions were dropped."""
        kept = np.flatnonzero(~is_dropped)
        return Protein(
            self.id,
            "".join(self.sequence[position] for position in kept),
            self.profile and self.profile[kept],
            {name: values[kept] for name, values in self.labels.items()},
            tuple((np.flatnonzero((np.diff(kept) > 1) | (np.diff(self.segments[kept]) > 0)) + 1).tolist()),
        )
