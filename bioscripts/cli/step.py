"""``cabins step``: ``cv`` and ``train`` in stages, one for each rule of the workflow."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..svm.plan import Search
from ..svm.resources import Resources
from . import options
from .learn import prepare, report, run_tuning

if TYPE_CHECKING:
    from ..evaluate.experiment import Experiment

source = click.argument("source", type=options.FILE)
sources = click.argument("sources", nargs=-1, required=True, type=options.FILE)


@click.group(hidden=True)
def step() -> None:
    """The stages of the workflow. Their options and files may change in any release."""


@step.command()
@options.together(options.dataset, options.output_file())
def parse(dataset_name: str, output: Path) -> None:
    """Read sequences, labels and profiles."""
    from ..datasets.catalogue import load_dataset
    from ..datasets.dataset import save_parsed

    save_parsed(load_dataset(dataset_name), output)


@step.command()
@options.together(source, options.task, options.encoding, options.output_file())
def encode(source: Path, output: Path, **method: Any) -> None:
    """Make the windows."""
    from ..datasets.dataset import load_parsed
    from ..evaluate.handover import save_step

    experiment = prepare(load_parsed(source), **method)
    save_step(output, experiment.dataset, experiment.settings, {"X": experiment.X})


def _experiment(source: Path, changes: dict[str, Any]) -> "Experiment":
    from ..evaluate.experiment import Experiment
    from ..evaluate.handover import load_step

    dataset, settings, arrays, _ = load_step(source)
    return Experiment(dataset, settings.changed(**changes), arrays["X"])


@step.command()
@options.together(source, options.solver, options.resources, options.output_file())
def train(source: Path, output: Path, resources: Resources, **changes: Any) -> None:
    """Train one task."""
    from ..models.model import Model, save_model

    experiment = _experiment(source, changes)
    save_model(Model(output.name, {experiment.settings.task: experiment.train(resources)}), output)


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

    save_held_out(output, _experiment(source, changes).cross_validate(folds, resources), {})


@step.command()
@options.together(source, options.centres, options.seed, options.decoder, options.search, options.folds)
@options.together(options.resources, options.output_folder)
def tune(source: Path, search: Search, folds: int | None, output: Path, resources: Resources, **changes: Any) -> None:
    """Search for C and gamma, with nested folds."""
    run_tuning(_experiment(source, changes), search, folds, resources, output)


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

    report(*load_held_out(source), output)


@step.command()
@options.together(sources, options.output_file())
def summarise(sources: tuple[Path, ...], output: Path) -> None:
    """Gather the main figures of several runs."""
    from ..report.evaluation import write_summary

    write_summary(sources, output)
