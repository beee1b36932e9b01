"""The three sizes of ESM-2, each at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path

from ...io.cache import cache_folder

__all__ = ["BACKBONES", "WEIGHTS_VARIABLE", "Backbone", "backbone_folder"]

WEIGHTS_VARIABLE = "CABINS_WEIGHTS"
GRAPH_VERSION = 1  # raise it when the graph changes, so that old conversions and embeddings are not used


@dataclass(frozen=True)
class Backbone:
    name: str
    repository: str
    revision: str
    sha256: str
    megabytes: int
    width: int
    taps: tuple[int, ...]  # the layers whose outputs are kept, from 1; stored models depend on them

    @property
    def layers(self) -> int:
        return self.taps[-1]


def backbone_folder(backbone: Backbone) -> Path:
    return cache_folder() / backbone.name / f"{backbone.revision[:12]}-{GRAPH_VERSION}"


BACKBONES = {
    backbone.name: backbone
    for backbone in (
        Backbone(
            "esm2-35m",
            "facebook/esm2_t12_35M_UR50D",
            "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
            "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
            136,
            480,
            (6, 9, 11, 12),
        ),
        Backbone(
            "esm2-150m",
            "facebook/esm2_t30_150M_UR50D",
            "a695f6045e2e32885fa60af20c13cb35398ce30c",
            "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
            595,
            640,
            (20, 26, 29, 30),
        ),
        Backbone(
            "esm2-650m",
            "facebook/esm2_t33_650M_UR50D",
            "08e4846e537177426273712802403f7ba8261b6c",
            "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
            2610,
            1280,
            (22, 28, 32, 33),
        ),
    )
}
