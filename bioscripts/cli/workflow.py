"""``cabins run``."""

import os
import re
import sys
from pathlib import Path

import click

from ..datasets.names import workflow_home

_SETS_CORES = re.compile(r"-[cj](\d*|all)|--(cores|jobs|profile|workflow-profile|executor)(=.*)?")


def _found(argument: str) -> str:
    """The shipped configs and profiles, by the paths that they have in a clone."""
    option, path = argument.split("=", 1) if re.match("--[a-z-]+=", argument) else ("", argument)
    if path.startswith("workflow/") and not Path(path).exists() and (workflow_home() / path).exists():
        return f"{option}=" * bool(option) + str(workflow_home() / path)
    return argument


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[SNAKEMAKE OPTIONS]")
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow in this folder: on the example, or as '--configfile FILE' says. -h lists Snakemake's options."""
    cores = [] if any(map(_SETS_CORES.fullmatch, arguments)) else ["--cores=all"]
    snakefile = f"--snakefile={workflow_home() / 'Snakefile'}"
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", snakefile, *cores, *map(_found, arguments)])
