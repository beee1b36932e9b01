"""``cabins train``, ``cv`` and ``evaluate``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..svm.plan import Search
from ..svm.resources import Resources
from ..tasks.settings import preset
from . import options

if TYPE_CHECKING:
    import numpy as np

    from ..datasets.dataset import Dataset
    from ..evaluate.experiment import Experiment
    from ..evaluate.held_out import HeldOut


def prepare(
    dataset: "Dataset", task: str, classic: bool, features: str | None, rule: str | None, **changes: Any
) -> "Experiment":
    from ..evaluate.experiment import encode_dataset
    from ..evaluate.held_out import labelled_part

    return encode_dataset(labelled_part(dataset, task, rule), preset(task, classic, **changes), features)


def report(held_out: "HeldOut", columns: dict[str, "np.ndarray"], output: Path, **more: Any) -> None:
    from ..report.evaluation import headline, write_evaluation

    click.echo(headline(write_evaluation(held_out, columns, output, **more)))


def run_tuning(experiment: "Experiment", search: Search, folds: int | None, resources: Resources, output: Path) -> None:
    from ..report.search import named_pair, write_search

    tuning = experiment.tune(search, folds, resources)
    write_search(tuning.merits, "MAE" if experiment.settings.task == "asa" else "accuracy", output)
    choices = {"best": named_pair(tuning.best), "chosen": [named_pair(pair) for pair in tuning.chosen]}
    report(tuning.held_out, tuning.held_out.decode(), output, **choices)
    click.echo("On all chains the search chooses -C {:g} --gamma {:g}.".format(*tuning.best))


def _load(dataset_name: str, output: Path) -> "Dataset":
    """The dataset, once it is clear that the results have somewhere to go."""
    from ..datasets.catalogue import load_dataset
    from ..io.files import check_writable
    from ..report.predictions import protect_labels

    protect_labels(output, Path(dataset_name))
    check_writable(output)
    return load_dataset(dataset_name)


@click.command()
@options.dataset
@click.option("--task", "tasks", required=True, callback=options.task_list, metavar="ss,asa", help="One task or both.")
@options.together(options.encoding, options.solver, options.decoder, options.resources)
@options.output_file("Model file to write.")
def train(dataset_name: str, tasks: list[str], output: Path, resources: Resources, **method: Any) -> None:
    """Train a model for 'cabins predict --model FILE'."""
    from ..models.model import Model, save_model

    if not tasks:
        raise click.BadParameter("name ss, asa or both.", param_hint="--task")
    dataset = _load(dataset_name, output)
    experiments = {task: prepare(dataset, task, **method) for task in tasks}
    save_model(Model(output.name, {task: each.train(resources) for task, each in experiments.items()}), output)


@click.command()
@options.together(options.dataset, options.task, options.encoding, options.solver, options.decoder, options.folds)
@options.together(options.resources, options.output_folder)
def cv(dataset_name: str, folds: int | None, output: Path, resources: Resources, **method: Any) -> None:
    """Cross-validate a task, with folds of whole chains."""
    held_out = prepare(_load(dataset_name, output), **method).cross_validate(folds, resources)
    report(held_out, held_out.decode(), output)


@click.command()
@options.together(options.dataset, options.task)
@click.option("--model", "model_name", required=True, metavar="NAME|FILE", help="'profile', 'sequence' or a file.")
@options.together(options.rule, options.decoder, options.threads, options.output_folder)
def evaluate(
    dataset_name: str,
    task: str,
    model_name: str,
    rule: str | None,
    decoder: str | None,
    threads: int | None,
    output: Path,
) -> None:
    """Score a finished model on a dataset."""
    from ..evaluate.held_out import apply_model, labelled_part
    from ..models.model import load_model

    model = load_model(model_name).with_decoder(decoder)
    held_out = apply_model(model, labelled_part(_load(dataset_name, output), task, rule), task, Resources(threads))
    report(held_out, held_out.decode(), output)


@click.command()
@options.together(options.dataset, options.task, options.encoding, options.centres, options.seed, options.decoder)
@options.together(options.search, options.folds, options.resources, options.output_folder)
def tune(
    dataset_name: str, search: Search, folds: int | None, output: Path, resources: Resources, **method: Any
) -> None:
    """Choose C and gamma. The figures come from outer folds that chose nothing."""
    experiment = prepare(_load(dataset_name, output), **method)
    run_tuning(experiment, search, folds, resources, output)
