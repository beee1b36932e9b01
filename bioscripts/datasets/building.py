"""A dataset folder from structure files."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ..errors import CabinsError, InputError
from ..io.fasta import OnSkip
from ..io.files import check_writable, files_in
from ..io.labelled import protect_labels, remember_results
from ..io.structures import Labelling, read_structure
from ..protein import Protein
from ..svm.progress import counted
from ..svm.resources import stream_parallel
from .dataset import Dataset
from .folder import write_folder

__all__ = ["build_dataset"]

log = logging.getLogger(__name__)


def build_dataset(paths: Iterable[Path], folder: Path, labelling: Labelling, threads: int, on_skip: OnSkip) -> Dataset:
    """Of the chains of one file that have the same sequence, the one with most labels is kept."""
    files = files_in(paths, "PDB, mmCIF or DSSP files")
    check_writable(folder)
    protect_labels(folder, ["residues.tsv", "sequences.fasta"], is_dataset=True)

    def labelled(protein: Protein) -> int:
        return int((protein.labels["ss8"] != "").sum())

    def read(path: Path) -> tuple[list[Protein], list[CabinsError]]:
        skipped: list[CabinsError] = []
        try:
            chains = read_structure(path, labelling, skipped.append)
        except InputError as error:
            return [], [*skipped, error]
        best: dict[str, Protein] = {}
        for chain in sorted(chains, key=labelled, reverse=True):
            best.setdefault(chain.sequence, chain)
        for chain in (chain for chain in best.values() if not labelled(chain)):
            problem = f"{chain.id} has no residue with a pLDDT of {labelling.min_plddt:g} or more."
            skipped.append(InputError(path, f"{problem} If it is no prediction, pass '--predicted no'."))
        return [chain for chain in chains if best[chain.sequence] is chain and labelled(chain)], skipped

    found: dict[str, tuple[Path, Protein]] = {}
    results = counted(stream_parallel(read, files, threads), lambda _: 1, len(files), "files")
    for path, (proteins, skipped) in zip(files, results, strict=True):
        for error in skipped:
            on_skip(error)
        for protein in proteins:
            other, first = found.setdefault(protein.id, (path, protein))
            if first.sequence != protein.sequence:
                on_skip(InputError(path, f"{other} already gave another chain the id {protein.id}. Rename a file."))
    if not found:
        raise CabinsError("No chain could be labelled.")
    dataset = Dataset(folder.name, [protein for _, protein in found.values()]).with_rule("modern")
    if predicted := sum(bool(protein.note) for protein in dataset.proteins):
        log.info(
            "%d chains were taken as predicted, and labelled only where pLDDT is %g or more.",
            predicted,
            labelling.min_plddt,
        )
    write_folder(folder, dataset.proteins)
    remember_results(folder, ["residues.tsv", "sequences.fasta"], is_dataset=True)
    return dataset
