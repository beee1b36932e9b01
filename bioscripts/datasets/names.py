"""The named datasets. Their readers are elsewhere, so that naming them imports nothing."""

from pathlib import Path

__all__ = ["DESCRIPTIONS", "MEMBERS", "example_folder", "workflow_home"]

# The files of a dataset folder, less the ending of any compression.
MEMBERS = (r"sequences\.(fasta|fa|faa|fas)(\.txt)?", r"residues\.(tsv|csv|txt)", r"proteins\.(tsv|csv|txt)")

DESCRIPTIONS = {
    "example": "PDB chains with Swiss-Prot profiles; needs no download",
    "rs126": "Rost and Sander's 126 chains, with profiles from their alignments",
    "rs126-psiblast": "114 chains of RS126, with the scores and labels of CB513",
    "cb513": "Cuff and Barton's 513 chains; the scores are for non-commercial use",
    "25pdb": "1,329 chains under 25% identity, with deep PSI-BLAST scores",
    "dssp-chains": "1,770 chains under 30% identity, without profiles",
    "jpred": "1,252 domains of JPred4's training set, with Swiss-Prot profiles",
    "blind": "122 chains with Swiss-Prot profiles, for testing only",
    "netsurfp": "10,792 chains of NetSurfP-2's training set: three states and disorder",
    "cb6133": "5,534 chains with eight states",
    "esm-training": "4,579 chains unrelated to any test set: what fast, balanced and best learned from",
    "cb513-modern": "CB513 as modern papers score it, for testing only",
    "ts115": "115 chains, for testing only",
    "casp12": "20 CASP12 targets, for testing only",
    "new364": "364 chains with three states, for testing only",
    "dd-train": "Ding and Dubchak's 311 training domains, in 27 folds",
    "dd-test": "their 383 test domains, for testing only",
    "edd": "3,397 domains in the same 27 folds",
    "scop40": "11,206 domains in 1,194 SCOP folds",
    "scop40-open": "the same, with rare folds and shuffled domains as unknown: the shipped fold model's data",
    "tape-train": "12,312 domains in 1,195 folds, from TAPE's remote homology task",
    "tape-test": "its 718 domains of other superfamilies, for testing only",
    "deeploc-train": "1,655 eukaryotic proteins in ten locations, long ones cut to their ends",
    "deeploc-test": "DeepLoc's 2,768 test proteins, for testing only",
    "deeploc-hard": "the 490 proteins of setHARD, for testing only",
}


def workflow_home() -> Path:
    """The folder of the Snakefile. A wheel carries it inside the package; a clone has it beside."""
    package = Path(__file__).parents[1]
    return package / "home" if (package / "home").is_dir() else package.parent


def example_folder() -> Path:
    return workflow_home() / "workflow" / "example"
