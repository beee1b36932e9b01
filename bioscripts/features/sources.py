"""How features are made. A model keeps this record, and takes only proteins that fit it."""

from dataclasses import dataclass

from ..protein import Protein
from .esm.backbones import BACKBONES

__all__ = ["PROFILE_SOURCES", "SOURCES", "Encoding"]

PROFILE_SOURCES = ("profile", "scores")
SOURCES = (*PROFILE_SOURCES, "sequence", "npeptide", *BACKBONES)


@dataclass(frozen=True)
class Encoding:
    """`source` is one of `SOURCES`: ``profile`` has 22 values a position, ``scores`` what every kind of profile has."""

    source: str = "profile"
    window: int = 13
    taper: float = 0.0
    context: bool = False
    profile_kind: str | None = None  # of the training profiles, where the source is ``profile``

    @property
    def is_embedding(self) -> bool:
        return self.source in BACKBONES

    def objection(self, protein: Protein) -> str | None:
        """Why this protein cannot be encoded, if it cannot."""
        if self.source not in PROFILE_SOURCES:
            return None
        if protein.profile is None:
            return f"{protein.id} has no profile. Add its PSSM, search with --db, or use the sequence alone."
        if self.source == "profile" and self.profile_kind not in (None, protein.profile.kind):
            return (
                f"{protein.id} has a profile of the kind '{protein.profile.kind}', and the training profiles are "
                f"'{self.profile_kind}'. A model trained with '--features scores' takes every kind."
            )
        return None
