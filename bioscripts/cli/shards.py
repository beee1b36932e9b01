"""``cabins step``'s stages of ``predict``: a proteome in shards, merged to the same result as one process."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..svm.resources import Resources, stream_parallel
from . import options
from .predict import Skipped, format_option, input_argument, reading_options, request_options

if TYPE_CHECKING:
    from ..models.results import Prediction

source = click.argument("source", type=options.FILE)


@click.command()
@options.together(input_argument, reading_options, format_option)
@click.option("--into", "outputs", multiple=True, type=options.FILE)
def split(inputs: tuple[Path, ...], outputs: tuple[Path, ...], formats: list[str], **reading: Any) -> int:
    """Read the inputs into shards of about as many residues, in order."""
    from ..io.files import atomic_path
    from ..io.inputs import Reading, read_inputs
    from ..io.spool import Spool

    skipped = Skipped()
    with Spool() as whole:
        read_inputs(inputs, whole, skipped.append, Reading(**reading, keeps_alignments="a3m" in formats))
        if skipped.report(bool(len(whole))) == 2:
            return 2
        proteins, total, done = iter(whole), whole.residues()[0], 0
        for number, output in enumerate(outputs, 1):
            with atomic_path(output) as temporary, Spool(temporary) as shard:
                while done < total * number / len(outputs):
                    shard.put(protein := next(proteins))
                    done += len(protein)
    return 0


@click.command()
@options.together(source, options.db, options.threads, options.output_file())
def search(source: Path, db: str, threads: int | None, output: Path) -> None:
    """Give a shard's sequences their profiles."""
    from ..io.files import atomic_path
    from ..io.psiblast import Database
    from ..io.spool import Spool

    with Spool(source) as shard, atomic_path(output) as temporary, Spool(temporary) as searched:
        for protein in stream_parallel(Database(db).searched, shard, Resources(threads).thread_count()):
            searched.put(protein)


@click.command("predict")
@options.together(source, request_options, options.output_file())
def predict_shard(source: Path, output: Path, **asked: Any) -> None:
    """Predict one shard. A job that is retried goes on where it stopped."""
    from ..io.spool import Spool
    from ..models.prediction import Job, Request
    from ..models.results import Journal

    skipped, unfinished = Skipped(), output.with_suffix(".unfinished")
    with Spool(source) as shard, Spool() as copy, Journal(unfinished) as journal:
        for protein in shard:  # the job removes what it cannot predict, and a rule must not change its input
            copy.put(protein)
        job = Job(copy, Request(**asked), skipped.append)
        skipped.report(True)
        for _ in job.results(journal):
            pass
    unfinished.replace(output)


@click.command()
@click.option("--shard", "shards", multiple=True, type=options.FILE)
@click.option("--predicted", multiple=True, type=options.FILE)
@options.together(format_option, options.output_folder)
def merge(shards: tuple[Path, ...], predicted: tuple[Path, ...], formats: list[str], output: Path) -> None:
    """Write the results of all shards."""
    from ..errors import CabinsError
    from ..io.spool import Spool
    from ..models.results import Journal
    from ..report.predictions import check_formats, write_predictions

    def results() -> Iterator["Prediction"]:
        count = 0
        for paths in zip(shards, predicted, strict=True):
            with Spool(paths[0]) as shard, Journal(paths[1]) as journal:
                for result in filter(None, map(journal.get, shard)):
                    count += 1
                    yield result
        if not count:
            raise CabinsError("No model takes any of the proteins. The logs of the shards say why.")

    with Journal(predicted[0]) as first:
        layout = first.layout()
    check_formats(formats, layout, (), output, ())
    write_predictions(results(), formats, layout, output)
