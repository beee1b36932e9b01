"""``cabins train``, ``cv``, ``evaluate``, ``tune`` and ``report``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CabinsError
from ..svm.plan import Search
from ..svm.resources import Resources
from . import options
from .predict import Skipped

if TYPE_CHECKING:
    import numpy as np

    from ..datasets.dataset import Dataset
    from ..evaluate.experiment import Experiment, Merits
    from ..evaluate.held_out import HeldOut
    from ..models.storage import AnyPredictor

SOME_SKIPPED = "cabins.skipped"  # in the context: a command that succeeds then has status 1


def write_results(held_out: "HeldOut", columns: dict[str, "np.ndarray"], output: Path, **more: Any) -> None:
    from ..report.comparison import headline
    from ..report.evaluation import write_evaluation

    click.echo(headline(write_evaluation(held_out, columns, output, **more)))


def finish_tuning(
    experiment: "Experiment", merits: list["Merits"], kind: str, resources: Resources, output: Path
) -> None:
    from ..report.search import named_pair, write_search

    tuning = experiment.test_choices(merits, kind, resources)
    is_number = experiment.settings.task != "ss" and not experiment.settings.classes
    write_search(tuning.merits, "MAE" if is_number else "accuracy", output)
    choices = {"best": named_pair(tuning.best), "chosen": [named_pair(pair) for pair in tuning.chosen]}
    write_results(tuning.held_out, tuning.held_out.decode(), output, **choices)
    click.echo("On all chains the search chooses -C {:g} --gamma {:g}.".format(*tuning.best))


def _load(dataset_name: str, db: str | None, resources: Resources, output: Path) -> "Dataset":
    """The dataset, once it is clear that the results have somewhere to go."""
    from ..datasets.catalogue import load_dataset
    from ..evaluate.setup import with_profiles
    from ..io.files import check_writable
    from ..io.labelled import protect_labels

    protect_labels(output)
    if Path(dataset_name).is_dir() and Path(dataset_name).resolve() == output.resolve():
        raise CabinsError(f"{output} is the dataset, whose labels would be overwritten. Choose another folder for -o.")
    check_writable(output)
    dataset = load_dataset(dataset_name)
    Skipped(map(CabinsError, dataset.skipped)).report(True)
    click.get_current_context().meta[SOME_SKIPPED] = bool(dataset.skipped)
    return with_profiles(dataset, db, resources.thread_count()) if db else dataset


def _experiment(dataset: "Dataset", resources: Resources, **method: Any) -> "Experiment":
    from ..evaluate.experiment import encode
    from ..evaluate.setup import set_up

    return encode(*set_up(dataset, **method), resources)


@click.command()
@options.dataset
@click.option(
    "--task", "tasks", required=True, callback=options.task_list, metavar="TASK,...", help=f"Of {options.TASKS}."
)
@options.together(options.encoding, options.db, options.solver, options.decoder, options.weights, options.resources)
@options.output_file("Model file to write.")
def train(
    dataset_name: str, tasks: list[str], db: str | None, output: Path, resources: Resources, **method: Any
) -> None:
    """Train a model for 'cabins predict --model FILE'."""
    from ..evaluate.setup import labelled_part
    from ..models.model import Model, save_model

    if not tasks:
        raise click.BadParameter("name at least one.", param_hint="--task")
    dataset = _load(dataset_name, db, resources, output)
    for task in tasks:  # a mistyped last task must not cost the training of the first
        labelled_part(dataset, task)
    trained: dict[str, AnyPredictor] = {}
    for task in tasks:
        if task not in trained:
            trained = _experiment(dataset, resources, task=task, **method).train(resources) | trained
    save_model(Model(output.name, {task: trained[task] for task in tasks}), output)


@click.command()
@options.together(options.dataset, options.task, options.encoding, options.db, options.solver, options.decoder)
@options.together(options.folds, options.weights, options.resources, options.output_folder)
def cv(dataset_name: str, db: str | None, folds: int | None, output: Path, resources: Resources, **method: Any) -> None:
    """Cross-validate a task, with folds of whole chains."""
    held_out = _experiment(_load(dataset_name, db, resources, output), resources, **method).cross_validate(
        folds, resources
    )
    write_results(held_out, held_out.decode(), output)


@click.command()
@options.together(options.dataset, options.task)
@click.option("--model", "model_name", required=True, metavar="NAME|FILE", help="A shipped model's name, or a file.")
@click.option(
    "--training-set", metavar="NAME|DIR", help="Where to look for relatives. [default: known if trained here]"
)
@options.together(options.db, options.rule, options.decoder, options.weights, options.threads, options.output_folder)
def evaluate(
    dataset_name: str,
    task: str,
    model_name: str,
    training_set: str | None,
    db: str | None,
    rule: str | None,
    decoder: str | None,
    threads: int | None,
    output: Path,
) -> None:
    """Score a finished model on a dataset."""
    from ..datasets.catalogue import load_dataset
    from ..evaluate.held_out import apply_model
    from ..evaluate.setup import labelled_part
    from ..models.model import load_model

    model, resources = load_model(model_name, [task]).with_decoder(decoder), Resources(threads)
    dataset = labelled_part(_load(dataset_name, db, resources, output), task, rule)
    held_out = apply_model(model, dataset, task, resources, load_dataset(training_set).proteins if training_set else ())
    write_results(held_out, held_out.decode(), output)


@click.command()
@options.together(options.dataset, options.task, options.encoding, options.db, options.centres, options.seed)
@options.together(
    options.decoder, options.search, options.folds, options.weights, options.resources, options.output_folder
)
def tune(
    dataset_name: str,
    db: str | None,
    search: Search,
    folds: int | None,
    output: Path,
    resources: Resources,
    **method: Any,
) -> None:
    """Choose C and gamma. The figures come from outer folds that chose nothing."""
    experiment = _experiment(_load(dataset_name, db, resources, output), resources, **method)
    finish_tuning(experiment, experiment.search(search, folds, resources), search.kind, resources, output)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=options.FOLDER)
@options.output_file("HTML file to write.")
def report(folders: tuple[Path, ...], output: Path) -> None:
    """Make one self-contained page from the folders that cv, evaluate or tune wrote."""
    from ..report.page import write_report

    write_report(folders, output)
