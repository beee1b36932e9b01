"""``cabins dataset``."""

import click

from ..datasets.names import DESCRIPTIONS


@click.group()
def dataset() -> None:
    """List and download the named datasets."""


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
