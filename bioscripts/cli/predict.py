"""``cabins predict``."""

import sys
from pathlib import Path

import click

from ..errors import CabinsError
from . import options


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "-o", "--output", type=options.FOLDER, help="Folder for residues.tsv and proteins.tsv. [default: print the first]"
)
@click.option(
    "--model",
    "model_names",
    multiple=True,
    metavar="NAME|FILE",
    help="'profile', 'sequence' or a file. If repeated, a protein goes to the first model that takes it. "
    "[default: profile for a PSSM, else sequence]",
)
@click.option("--tasks", callback=options.task_list, metavar="ss,asa", help="[default: all that the model has]")
@click.option("--format", type=options.one_of("tsv"), default="tsv", expose_value=False, help="Layout of the results.")
@options.decoder
@click.option("--allow-nucleotides", is_flag=True, help="Treat records that look like DNA or RNA as protein.")
@options.threads
def predict(
    inputs: tuple[Path, ...],
    output: Path | None,
    model_names: tuple[str, ...],
    tasks: list[str],
    decoder: str | None,
    allow_nucleotides: bool,
    threads: int | None,
) -> int:
    """Predict from FASTA files, ASCII PSSMs or folders of them; '-' is standard input."""
    from tqdm import tqdm

    from ..io.inputs import read_inputs
    from ..models.prediction import load_models, pair_with_models, predict_all
    from ..report.predictions import protect_labels, write_predictions, write_residues
    from ..svm.resources import Resources

    if output:
        protect_labels(output)
    skipped: list[CabinsError] = []
    proteins = read_inputs(inputs, skipped.append, allow_nucleotides)
    models = [model.with_decoder(decoder) for model in load_models(model_names, tasks, proteins)]
    pairs = pair_with_models(proteins, models, skipped.append)
    for error in skipped:
        click.echo(f"{'skipped' if pairs else 'error'}: {error}", err=True)
    if not pairs:
        return 2
    results = tqdm(
        predict_all(pairs, Resources(threads).thread_count()), total=len(pairs), unit="protein", delay=2, disable=None
    )
    if output:
        write_predictions(results, output)
    else:
        write_residues(results, sys.stdout)
    return 1 if skipped else 0
