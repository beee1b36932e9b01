"""The named datasets. Their readers are elsewhere, so that naming them imports nothing."""

from pathlib import Path

__all__ = ["DESCRIPTIONS", "example_folder"]

DESCRIPTIONS = {
    "example": "PDB chains with Swiss-Prot profiles; needs no download",
    "rs126": "Rost and Sander's 126 chains, with profiles from their alignments",
    "rs126-psiblast": "114 chains of RS126, with the scores and labels of CB513",
    "cb513": "Cuff and Barton's 513 chains; the scores are for non-commercial use",
    "25pdb": "1,329 chains under 25% identity, with deep PSI-BLAST scores",
    "dssp-chains": "1,770 chains under 30% identity, without profiles",
    "jpred": "1,252 domains of JPred4's training set, with Swiss-Prot profiles",
    "blind": "122 chains with Swiss-Prot profiles, for testing only",
}


def example_folder() -> Path:
    """A wheel carries the example inside the package; a clone has it beside the workflow."""
    packaged = Path(__file__).parent / "example"
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "workflow" / "example"
