"""``cabins svm``: the toolkit, for any table of samples."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CabinsError, InputError
from ..svm.plan import LEAVE_ONE_OUT, Search
from ..svm.resources import Resources
from . import options

if TYPE_CHECKING:
    from ..toolkit.job import Job

log = logging.getLogger(__name__)

EXAMPLE_NAMES = ("breast-cancer", "iris", "heart-scale", "yeast")
PICTURE_ENDINGS = (".png", ".svg", ".pdf")


def _fold_count(context: click.Context, parameter: click.Parameter, text: str) -> int:
    return LEAVE_ONE_OUT if text.lower() == "loo" else click.IntRange(2)(text, parameter, context)


file = click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
data = options.together(
    file,
    click.option(
        "--label", metavar="COLUMN", help="Name, or number from 1. [default: class, label, target or the last]"
    ),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="A column that is no feature. May be repeated."),
    click.option("--header/--no-header", default=None, help="Whether a CSV or TSV file has one. [default: guess]"),
    click.option("--regression/--classification", default=None, help="[default: regression if a label has decimals]"),
    click.option(
        "--match-case/--ignore-case", default=None, help="Whether Aa and aa are two categories. [default: ask]"
    ),
    click.option("--scale/--no-scale", default=True, help="Map each feature to -1 to 1. [default: scale]"),
)
machine = options.together(
    click.option("--kernel", type=options.one_of("rbf", "linear", "poly", "sigmoid"), help="[default: rbf]"),
    click.option("--degree", type=click.IntRange(1, 20), metavar="N", help="Of the polynomial kernel. [default: 3]"),
    click.option(
        "--coef0", type=float, callback=options.finite, help="Of the polynomial and sigmoid kernels. [default: 0]"
    ),
    click.option(
        "--epsilon",
        type=click.FloatRange(0),
        callback=options.finite,
        metavar="NUMBER",
        help="Regression's tube. [default: 0.1]",
    ),
    click.option(
        "--multi-class", type=options.one_of("ovo", "ovr"), help="One against one, or the rest. [default: ovo]"
    ),
    click.option("--balance", type=options.one_of("weights", "over", "under"), help="How to even out the classes."),
    click.option("--probability", is_flag=True, default=None, help="Learn probabilities too."),
    click.option(
        "--centres", "n_centres", type=click.IntRange(1, 20_000), metavar="N", help="Use the reduced-set solver."
    ),
    options.seed,
    options.resources,
)
parameters = options.together(
    options.positive("-C", "--cost", "C", help="[default: 1]"),
    options.positive("--gamma", help="[default: 1 / features]"),
)
folds = click.option(
    "--folds", default="5", callback=_fold_count, metavar="K|loo", show_default=True, help="loo leaves one out."
)


@click.group()
def svm() -> None:
    """Train and use SVMs on LIBSVM, ARFF, CSV or TSV files."""


def _protect(source: Path, *outputs: Path | None) -> None:
    from ..io.files import check_writable

    for output in filter(None, outputs):
        if output.resolve() == source.resolve():
            raise InputError(output, "is an input, and would be overwritten. Choose another name for the output.")
        check_writable(output)


@contextmanager
def _job(file: Path, outputs: list[Path | None], resources: Resources, **chosen: Any) -> Iterator["Job"]:
    from ..toolkit.job import prepare_job

    _protect(file, *outputs)
    job = prepare_job(file, n_jobs=resources.threads, memory_mb=resources.memory_mb, **chosen)
    try:
        yield job
    except ValueError as error:  # how scikit-learn says that the data do not suit the request
        raise InputError(file, " ".join(str(error).split())) from error


def _results(folder: Path) -> list[Path | None]:
    return [folder / name for name in ("predictions.tsv", "confusion.tsv", "search.tsv")]


@svm.command()
@options.together(data, parameters, machine, options.output_file("Model file to write."))
@click.option(
    "--libsvm", type=options.FILE, metavar="PREFIX", help="Also write PREFIX.model and PREFIX.range for LIBSVM."
)
@click.option("--plot", type=options.FILE, help="Draw the decision boundary of two features: .png, .svg or .pdf.")
def train(file: Path, output: Path, libsvm: Path | None, plot: Path | None, **chosen: Any) -> None:
    """Train a model."""
    from ..toolkit.export import check_exportable, export_libsvm
    from ..toolkit.model import TableModel, save_table_model

    exported = [Path(f"{libsvm}.{ending}") for ending in ("model", "range") if libsvm]
    _protect(output, plot, *exported)
    with _job(file, [output, plot, *exported], **chosen) as job:
        if libsvm:
            check_exportable(job.schema, job.pipeline[-1])
        if plot and (job.X.shape[1] != 2 or job.schema.is_regression or plot.suffix.lower() not in PICTURE_ENDINGS):
            raise CabinsError(
                f"--plot needs classes, two features (see --ignore) and one of {', '.join(PICTURE_ENDINGS)}."
            )
        model = TableModel(job.schema, job.pipeline.fit(job.X, job.y))
    save_table_model(model, output)
    if libsvm:
        export_libsvm(model, libsvm)
    if plot:
        from ..report.plots import plot_boundary

        plot_boundary(model.pipeline, job.X, job.y, job.schema.feature_names, plot)
    vectors = model.pipeline[-1].machine_.centres.shape[0]
    click.echo(f"{len(job.y):,} rows, {job.X.shape[1]:,} features, {vectors:,} support vectors")


@svm.command()
@options.together(file, options.threads)
@click.option("--model", "model_path", required=True, type=options.FILE, help="From 'cabins svm train' or 'tune'.")
@click.option("-o", "--output", type=options.FILE, help="TSV file to write. [default: print]")
def predict(file: Path, threads: int | None, model_path: Path, output: Path | None) -> None:
    """Predict each row. If the file has labels, also report the accuracy or error."""
    from ..io.files import write_text
    from ..io.samples import read_samples
    from ..report.toolkit import prediction_table
    from ..toolkit.model import answers, load_table_model

    _protect(file, output)
    _protect(model_path, output)
    model = load_table_model(model_path)
    schema, samples = model.schema, read_samples(file, model.schema.has_header, model.schema.width)
    predicted, probabilities = answers(model.pipeline.set_params(svm__n_jobs=threads), schema.matrix(samples))
    columns = {"line": samples.lines, "id": schema.ids(samples), "predicted": predicted}
    table = prediction_table(columns, getattr(model.pipeline, "classes_", []), probabilities)
    if output:
        write_text(output, table)
    else:
        click.echo(table, nl=False)
    if schema.has_labels(samples):
        log.info("%s", schema.agreement(samples, predicted))


def _headline(metrics: dict[str, Any]) -> str:
    figures = (f"{name} {metrics[name]:.4g}" for name in ("accuracy", "mae", "r") if metrics.get(name) is not None)
    return f"{', '.join(figures)} on {metrics['n_rows']:,} held-out rows"


@svm.command()
@options.together(data, parameters, machine, folds, options.output_folder)
def cv(file: Path, folds: int, output: Path, **chosen: Any) -> None:
    """Cross-validate. Scaling and missing values are learned from the training folds."""
    from ..report.toolkit import write_outcome
    from ..toolkit.validation import cross_validate

    with _job(file, _results(output), **chosen) as job:
        outcome = cross_validate(job.pipeline, job.X, job.y, folds, job.seed)
    click.echo(_headline(write_outcome(outcome, job.rows, output, job.seed)))


@svm.command()
@options.together(data, machine, options.search, folds, options.output_folder)
def tune(file: Path, search: Search, folds: int, output: Path, **chosen: Any) -> None:
    """Choose C and gamma, and write the model. The figures come from outer folds that chose nothing."""
    from ..report.search import named_pair
    from ..report.toolkit import write_fitted_search, write_outcome
    from ..svm.search import pair_of
    from ..toolkit.model import TableModel, save_table_model
    from ..toolkit.validation import cross_validate

    with _job(file, _results(output), **chosen) as job:
        searcher = job.search(search, folds)
        # Leaving one out of a leave-one-out would square the work.
        outcome = cross_validate(searcher, job.X, job.y, 5 if folds == LEAVE_ONE_OUT else folds, job.seed)
        searcher.fit(job.X, job.y)

    write_fitted_search(searcher, output)
    save_table_model(TableModel(job.schema, searcher.best_estimator_), output / "model.npz")
    best, *inside_folds = (
        named_pair(pair_of(job.pipeline, each)) for each in (searcher.best_params_, *outcome.choices)
    )
    metrics = write_outcome(outcome, job.rows, output, job.seed, best=best, chosen=inside_folds)
    click.echo(f"C = {best['C']:g}, gamma = {best['gamma']:g}; {_headline(metrics)}")


@svm.command()
@click.argument("name", type=options.one_of(*EXAMPLE_NAMES))
@options.together(options.seed, options.output_folder)
def example(name: str, seed: int, output: Path) -> None:
    """Run a worked example, beside its published figures."""
    from ..report.toolkit import write_example
    from ..toolkit.examples import EXAMPLES

    click.echo(write_example(EXAMPLES[name](seed), output))
