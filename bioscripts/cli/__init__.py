"""The ``cabins`` command. Each subcommand imports what it needs when it runs, so that start-up stays short."""

import logging
import sys
import warnings
from collections.abc import Sequence

import click

from ..errors import CabinsError
from .dataset import dataset
from .learn import SOME_SKIPPED, cv, evaluate, report, train, tune
from .predict import predict
from .step import step
from .svm import svm
from .workflow import run as run_workflow

__all__ = ["main", "run"]

FAILED, INTERRUPTED = 2, 130


@click.group(
    commands=[predict, train, cv, evaluate, tune, report, dataset, run_workflow, svm, step],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="svm-cabins")
def cabins() -> None:
    """Predict protein structure, accessibility, disorder, fold and location with support vector machines.

    Exit status: 0, all done; 1, some records were named and skipped; 2, nothing could be done.
    """


@cabins.result_callback()
@click.pass_context
def _status(context: click.Context, status: int | None) -> int:
    return status or int(context.meta.get(SOME_SKIPPED, False))


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    log, handler = logging.getLogger("bioscripts"), _StandardError()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: log.warning("%s", message)
            return cabins.main(arguments, "cabins", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
    except click.Abort:
        return INTERRUPTED
    except CabinsError as error:
        click.echo(f"error: {error}", err=True)
    except OSError as error:
        click.echo(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.", err=True)
    except MemoryError:
        click.echo("error: out of memory. Lower --memory-mb, or use fewer proteins.", err=True)
    finally:
        log.removeHandler(handler)
    return FAILED


def run() -> None:
    sys.exit(main())
