"""``cabins step``: ``cv`` and ``train`` in stages, one for each rule of the workflow."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CabinsError
from ..svm.plan import Search
from ..svm.resources import Resources
from . import options, shards
from .learn import finish_tuning, write_results
from .predict import Skipped

if TYPE_CHECKING:
    from ..evaluate.experiment import Experiment

source = shards.source
sources = click.argument("sources", nargs=-1, required=True, type=options.FILE)


@click.group(hidden=True, commands=[shards.split, shards.search, shards.predict_shard, shards.merge])
def step() -> None:
    """The stages of the workflow. Their options and files may change in any release."""


@step.command()
@options.together(options.dataset, options.output_file())
def parse(dataset_name: str, output: Path) -> None:
    """Read sequences, labels and profiles."""
    from ..datasets.catalogue import load_dataset
    from ..datasets.dataset import save_parsed

    dataset = load_dataset(dataset_name)
    Skipped(map(CabinsError, dataset.skipped)).report(True)
    save_parsed(dataset, output)


@step.command()
@options.together(source, options.db, options.threads, options.output_file())
def profiles(source: Path, db: str, threads: int | None, output: Path) -> None:
    """Search for a dataset's missing profiles."""
    from ..datasets.dataset import load_parsed, save_parsed
    from ..evaluate.setup import with_profiles

    save_parsed(with_profiles(load_parsed(source), db, Resources(threads).thread_count()), output)


@step.command("encode")
@options.together(source, options.task, options.encoding, options.resources, options.output_file())
def encode_step(source: Path, output: Path, resources: Resources, **method: Any) -> None:
    """Make the features. Windows are handed on; embeddings wait in the cache, and n-peptides are quick to count."""
    from ..datasets.dataset import load_parsed
    from ..evaluate.experiment import encode
    from ..evaluate.handover import save_step
    from ..evaluate.setup import set_up

    dataset, settings = set_up(load_parsed(source), **method)
    X = encode(dataset, settings, resources).X
    save_step(output, dataset, settings, {} if settings.per_protein or settings.encoding.is_embedding else {"X": X})


def _experiment(source: Path, changes: dict[str, Any], resources: Resources) -> "Experiment":
    from ..evaluate.experiment import Experiment, encode
    from ..evaluate.handover import load_step

    dataset, settings, arrays, _ = load_step(source)
    settings = settings.changed(**changes)
    return Experiment(dataset, settings, arrays["X"]) if arrays else encode(dataset, settings, resources)


@step.command()
@options.together(source, options.solver, options.resources, options.output_file())
def train(source: Path, output: Path, resources: Resources, **changes: Any) -> None:
    """Train one task."""
    from ..models.model import Model, save_model

    experiment = _experiment(source, changes, resources)
    task = experiment.settings.task
    save_model(Model(output.name, {task: experiment.train(resources)[task]}), output)


@step.command()
@options.together(sources, options.decoder, options.output_file())
def assemble(sources: tuple[Path, ...], decoder: str | None, output: Path) -> None:
    """Join trained tasks into one model, with its decoder."""
    from ..models.model import Model, load_model, save_model

    predictors = {task: predictor for path in sources for task, predictor in load_model(path).predictors.items()}
    save_model(Model(output.name, predictors).with_decoder(decoder), output)


@step.command()
@options.together(source, options.solver, options.folds, options.resources, options.output_file())
def cv(source: Path, folds: int | None, output: Path, resources: Resources, **changes: Any) -> None:
    """Cross-validate, up to the held-out scores."""
    from ..evaluate.handover import save_held_out

    save_held_out(output, _experiment(source, changes, resources).cross_validate(folds, resources), {})


@step.command()
@options.together(source, options.centres, options.seed, options.search, options.folds)
@click.option("--share", type=(int, int), required=True, help="This job's number from 0, and the number of jobs.")
@options.together(options.resources, options.output_file())
def explore(
    source: Path,
    search: Search,
    folds: int | None,
    share: tuple[int, int],
    output: Path,
    resources: Resources,
    **changes: Any,
) -> None:
    """Try one share of a search for C and gamma."""
    from ..evaluate.handover import save_merits

    save_merits(
        output,
        _experiment(source, changes, resources).search(search, folds, resources, slice(share[0], None, share[1])),
    )


@step.command()
@options.together(source, sources, options.centres, options.seed, options.decoder)
@click.option("--search", "kind", required=True)
@options.together(options.resources, options.output_folder)
def tune(
    source: Path, sources: tuple[Path, ...], kind: str, output: Path, resources: Resources, **changes: Any
) -> None:
    """Join the shares of a search, and test each fold's choice."""
    from ..evaluate.handover import load_merits

    finish_tuning(_experiment(source, changes, resources), load_merits(sources), kind, resources, output)


@step.command()
@options.together(source, options.decoder, options.output_file())
def decode(source: Path, decoder: str | None, output: Path) -> None:
    """Turn held-out scores into predictions."""
    from ..evaluate.handover import load_held_out, save_held_out

    held_out, _ = load_held_out(source)
    held_out = replace(held_out, settings=held_out.settings.changed(decoder=decoder))
    save_held_out(output, held_out, held_out.decode())


@step.command()
@options.together(source, options.output_folder)
def evaluate(source: Path, output: Path) -> None:
    """Write metrics and tables."""
    from ..evaluate.handover import load_held_out

    write_results(*load_held_out(source), output)


@step.command()
@click.argument("folders", nargs=-1, required=True, type=options.FOLDER)
@options.output_file()
def summarise(folders: tuple[Path, ...], output: Path) -> None:
    """Gather the main figures of several runs."""
    from ..report.page import write_summary

    write_summary(folders, output)


@step.command()
@options.together(sources, options.decoder, options.threads, options.output_folder)
def test(sources: tuple[Path, Path, Path], decoder: str | None, threads: int | None, output: Path) -> None:
    """Score a trained task, given the test set, the training set and the task's file."""
    from ..datasets.dataset import load_parsed
    from ..evaluate.held_out import apply_model
    from ..evaluate.setup import labelled_part
    from ..models.model import load_model

    model = load_model(sources[2]).with_decoder(decoder)
    ((task, predictor),) = model.predictors.items()
    tested, training = (labelled_part(load_parsed(path), task) for path in sources[:2])
    named = replace(model, name=f"with {predictor.settings.method} settings")
    held_out = apply_model(named, tested, task, Resources(threads), training.proteins)
    write_results(held_out, held_out.decode(), output)
