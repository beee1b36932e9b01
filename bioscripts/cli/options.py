"""Options that several commands share."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..cabins.coding import DECODERS
from ..features.codings import Coding
from ..features.esm.backbones import WEIGHTS_VARIABLE
from ..features.sources import SOURCES
from ..protein import SS_RULES, task_names
from ..svm.plan import GENERATIONS, Search
from ..svm.resources import Resources

Decorator = Callable[[Callable], Callable]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
POSITIVE = click.FloatRange(0, math.inf, min_open=True, max_open=True)
WIDEST_WINDOW = 101
TASKS = "ss, asa, disorder, fold, location, or a column of labels"


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable) -> Callable:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def bundled(name: str, kind: type, *decorators: Decorator) -> Decorator:
    """Options that reach the command as one dataclass, whose fields they are named after."""

    def apply(function: Callable) -> Callable:
        @wraps(function)
        def command(**given: Any) -> Any:
            bundle = kind(**{field.name: given.pop(field.name) for field in fields(kind)})
            return function(**given, **{name: bundle})

        return together(*decorators)(command)

    return apply


def one_of(*names: str) -> click.Choice:
    return click.Choice(names, case_sensitive=False)


def task_list(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str]:
    return task_names(text or "")


def _one_task(context: click.Context, parameter: click.Parameter, text: str) -> str:
    if len(names := task_names(text)) != 1:
        raise click.BadParameter("name one task.")
    return names[0]


def _coding_list(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str]:
    names = list(dict.fromkeys((text or "").lower().replace(",", " ").split()))
    return [name for name in names if Coding.named(name)]


@contextmanager
def _variable(name: str, value: str) -> Iterator[None]:
    before, os.environ[name] = os.environ.get(name, ""), value
    try:
        yield
    finally:
        os.environ[name] = before


def _name_weights(context: click.Context, parameter: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.with_resource(_variable(WEIGHTS_VARIABLE, str(folder)))


def _odd(context: click.Context, parameter: click.Parameter, width: int | None) -> int | None:
    if width is not None and width % 2 == 0:
        raise click.BadParameter(f"{width} is even; a window has a middle.")
    return width


def finite(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a number.")
    return value


def positive(*names: str, **details: Any) -> Decorator:
    return click.option(*names, type=POSITIVE, callback=finite, metavar="NUMBER", **details)


def _positive_list(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float]:
    values = (POSITIVE(word, parameter, context) for word in (text or "").replace(",", " ").split())
    return sorted({finite(context, parameter, value) or 0 for value in values})


def output_file(help: str = "File to write.") -> Decorator:
    return click.option("-o", "--output", type=FILE, required=True, help=help)


output_folder = click.option(
    "-o", "--output", type=FOLDER, required=True, help="Folder for metrics, tables and predictions."
)
dataset = click.option(
    "--dataset", "dataset_name", required=True, metavar="NAME|DIR", help="See 'cabins dataset list'."
)
task = click.option("--task", callback=_one_task, required=True, metavar="TASK", help=f"One of {TASKS}.")
db = click.option(
    "--db", metavar="BLASTDB", help="Search this database with psiblast for the profiles that are missing."
)
weights = click.option(
    "--weights",
    type=FOLDER,
    callback=_name_weights,
    expose_value=False,
    help=f"Folder of ESM-2's weights, in place of a download. Also ${WEIGHTS_VARIABLE}.",
)
rule = click.option("--rule", type=one_of(*SS_RULES), help="Eight states to three. [default: the dataset's]")
decoder = click.option(
    "--decoder", type=one_of(*DECODERS), help="From the 13 cabins to a value. [default: the method's]"
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    metavar="N",
    help="For folds and sampling.",
)
threads = click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]")
resources = bundled(
    "resources",
    Resources,
    threads,
    positive("--memory-mb", envvar="CABINS_MEMORY_MB", help="Budget for the kernel. [default: 3/4 of what is free]"),
)
encoding = together(
    click.option("--classic", is_flag=True, help="Use the settings of the papers."),
    click.option(
        "--features", type=one_of(*SOURCES), help="[default: profile for residues that have one, else esm2-35m]"
    ),
    click.option("--window", type=click.IntRange(1, WIDEST_WINDOW), callback=_odd, metavar="ODD", help="[default: 13]"),
    click.option(
        "--codings", callback=_coding_list, metavar="aa2,ss3/2,...", help="Of whole proteins, in place of --features."
    ),
    click.option(
        "--split",
        type=one_of("random", "related"),
        help="related keeps relatives in one fold. [default: related, or a benchmark's own]",
    ),
    rule,
)
centres = click.option(
    "--centres", type=click.IntRange(0, 20_000), metavar="N", help="Use the reduced-set solver, with this many centres."
)
solver = together(
    positive("-C", "--cost", "C", help="The SVMs' C."), positive("--gamma", help="Of the RBF kernel."), centres, seed
)
folds = click.option("--folds", type=click.IntRange(2), metavar="K", help="[default: the benchmark's own, else 5]")
search = bundled(
    "search",
    Search,
    click.option("--search", "kind", type=one_of("grid", "genetic"), default="grid", show_default=True),
    click.option("--costs", callback=_positive_list, metavar="C,C,...", help="The grid's values of C."),
    click.option("--gammas", callback=_positive_list, metavar="G,G,...", help="The grid's values of gamma."),
    click.option(
        "--generations",
        type=click.IntRange(1),
        default=GENERATIONS,
        show_default=True,
        metavar="N",
        help="Of the genetic search.",
    ),
)
