"""``cabins dataset``."""

from pathlib import Path
from typing import Any

import click

from ..datasets.names import DESCRIPTIONS
from ..svm.resources import Resources
from . import options
from .predict import Skipped


@click.group()
def dataset() -> None:
    """List and download the named datasets, or build one from structures."""


@dataset.command("list")
def list_datasets() -> None:
    """Show the names that --dataset takes."""
    for name, description in DESCRIPTIONS.items():
        click.echo(f"{name:<16}{description}")


@dataset.command()
@click.argument("name")
def fetch(name: str) -> None:
    """Download a dataset into the cache, and check it."""
    from ..datasets.catalogue import load_dataset

    proteins = load_dataset(name).proteins
    click.echo(f"{name}: {len(proteins):,} chains, {sum(map(len, proteins)):,} residues")


@dataset.command()
@click.argument("structures", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", type=options.FOLDER, required=True, help="Dataset folder to write.")
@click.option(
    "--whole-entry", is_flag=True, help="Run DSSP on all chains together, so that interfaces count as buried."
)
@click.option(
    "--min-plddt",
    type=click.FloatRange(0, 100),
    default=70,
    show_default=True,
    help="Of a predicted residue that gets labels.",
)
@click.option(
    "--predicted",
    type=options.one_of("auto", "yes", "no"),
    default="auto",
    show_default=True,
    help="Whether B-factors are pLDDT.",
)
@click.option("--disorder", is_flag=True, help="Also label unresolved residues as disordered.")
@options.threads
def build(structures: tuple[Path, ...], output: Path, threads: int | None, **labelling: Any) -> int:
    """Label the chains of PDB, mmCIF or DSSP files, or folders of them. Needs mkdssp."""
    from ..datasets.building import build_dataset
    from ..io.structures import Labelling

    skipped, proteins = Skipped(), []
    try:
        proteins = build_dataset(
            structures, output, Labelling(**labelling), Resources(threads).thread_count(), skipped.append
        ).proteins
    finally:
        status = skipped.report(bool(proteins))
    labelled = sum((protein.labels["ss8"] != "").sum() for protein in proteins)
    click.echo(f"{output}: {len(proteins):,} chains, {labelled:,} labelled residues")
    return status
