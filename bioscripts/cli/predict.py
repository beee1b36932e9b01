"""``cabins predict``."""

import sys
from pathlib import Path
from typing import Any

import click

from ..errors import CabinsError
from ..io.formats import INPUT_ALIASES, INPUT_FORMATS, OUTPUT_ALIASES, OUTPUT_FORMATS
from ..models.names import SHIPPED
from . import options

JOURNAL = ".cabins-unfinished"
WITH_PROTEINS = ("json", "html", "view")  # the formats that also show fold and location


class Skipped(list[CabinsError]):
    """The records that could not be used."""

    def report(self, is_anything_left: bool) -> int:
        """Name them, and give the exit status."""
        for error in self:
            click.echo(f"{'skipped' if is_anything_left else 'error'}: {error}", err=True)
        return int(bool(self)) if is_anything_left else 2


def _format_list(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    words = (word.lstrip(".") for word in ",".join(texts).lower().replace(",", " ").split())
    choice = options.one_of(*OUTPUT_FORMATS)
    return list(dict.fromkeys(choice.convert(OUTPUT_ALIASES.get(word, word), parameter, context) for word in words))


input_argument = click.argument("inputs", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
reading_options = options.together(
    click.option(
        "--input-format",
        type=options.one_of(*INPUT_FORMATS, *INPUT_ALIASES),
        metavar="NAME",
        help=f"One of {', '.join(INPUT_FORMATS)}. [default: by content, then by the file's ending]",
    ),
    click.option("--allow-nucleotides", is_flag=True, help="Treat records that look like DNA or RNA as protein."),
)
format_option = click.option(
    "--format",
    "formats",
    multiple=True,
    callback=_format_list,
    metavar="NAME,...",
    help=f"Of {', '.join(OUTPUT_FORMATS)}. [default: view on a terminal, else tsv]",
)
request_options = options.together(
    click.option(
        "--model",
        "models",
        multiple=True,
        metavar="NAME|FILE",
        help=f"{', '.join(SHIPPED)} or a file. If repeated, a protein goes to the first model that takes it. "
        "[default: profile for a profile, else balanced]",
    ),
    click.option(
        "--tasks",
        callback=options.task_list,
        metavar="TASK,...",
        help=f"Of {options.TASKS}. [default: all that the model has]",
    ),
    options.db,
    options.decoder,
    options.weights,
    options.threads,
)


@click.command()
@input_argument
@click.option(
    "-o",
    "--output",
    type=options.FOLDER,
    help="Folder for residues.tsv, proteins.tsv and the other formats. [default: print]",
)
@options.together(format_option, request_options, reading_options)
def predict(
    inputs: tuple[Path, ...],
    output: Path | None,
    formats: list[str],
    input_format: str | None,
    allow_nucleotides: bool,
    **asked: Any,
) -> int:
    """Predict from FASTA files, profiles, alignments or folders of them; '-' is standard input.

    With -o, a run that was stopped resumes when the same command is given again.
    """
    from ..io.files import check_writable
    from ..io.inputs import Reading, read_inputs
    from ..io.labelled import protect_labels
    from ..io.spool import Spool
    from ..models.prediction import Job, Request
    from ..models.results import Journal
    from ..report.predictions import check_formats, input_files, print_predictions, write_predictions

    if output:
        check_writable(output)
        protect_labels(output)
    formats = formats or ["view" if sys.stdout.isatty() and not output else "tsv"]
    skipped, files = Skipped(), input_files(inputs, output)
    with Spool() as spool:
        read_inputs(files, spool, skipped.append, Reading(input_format, allow_nucleotides, "a3m" in formats))
        job = Job(spool, Request(**asked, shows_proteins=bool(output) or formats[0] in WITH_PROTEINS), skipped.append)
        if (status := skipped.report(bool(len(spool)))) == 2:
            return status
        check_formats(formats, job.layout, spool.ids(), output, files)
        job.load_weights()
        if not output:
            print_predictions(job.results(), formats[0], job.layout, sys.stdout)
            return status
        output.mkdir(parents=True, exist_ok=True)
        with Journal(output / JOURNAL) as journal:
            write_predictions(job.results(journal), formats, job.layout, output)
        (output / JOURNAL).unlink()
    return status
