# The checked settings, and the functions that the rules use.

import os
import re
import shlex
import sys

import psutil
from snakemake.settings.types import DeploymentMethod

sys.path.insert(0, workflow.basedir)
from bioscripts.cli.config import TRAINED, Plan, command_options
from bioscripts.cli.svm import EXAMPLE_NAMES
from bioscripts.errors import CabinsError
from bioscripts.models.model import SHIPPED

try:
    plan = Plan(config, workflow.configfiles, workflow.basedir)
except CabinsError as error:
    print(f"error: {error}", file=sys.stderr, flush=True)
    os._exit(2)  # Snakemake would add a traceback to any exception, SystemExit included

settings = plan.config

# Raise this when a change to bioscripts changes results: Snakemake cannot see such changes.
ALGORITHM = 1
RESULTS = os.path.normpath(settings["results"])
DATASET = f"{RESULTS}/{{dataset}}"
METHOD = f"{DATASET}/{{method}}"
TASK = f"{METHOD}/{{task}}"
ENVIRONMENT = f"{workflow.basedir}/envs/cabins.yaml"

# Rules run the code beside the Snakefile, whether or not it is installed or on PATH.
PYTHON = "python" if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method else sys.executable
# The budget is no parameter of the rules, because another budget is no reason to train again.
VARIABLES = [f"PYTHONPATH={workflow.basedir}", f"CABINS_MEMORY_MB={settings['memory_mb'] or ''}"]
COMMAND = re.sub("[{}]", r"\g<0>\g<0>", shlex.join(["env", *VARIABLES, PYTHON, "-P", "-m", "bioscripts"]))
shell.prefix('set -euo pipefail; cabins() {{ %s "$@"; }}; ' % COMMAND)


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.datasets)),
    method="default|classic",
    task="ss|asa",
    example="|".join(EXAMPLE_NAMES),


def for_every_task(pattern):
    return expand(pattern, dataset=plan.datasets, method=settings["methods"], task=settings["tasks"])


def targets():
    trained = expand(f"{METHOD}/model.npz", dataset=plan.datasets, method=settings["methods"])
    predicted = [f"{RESULTS}/predictions/residues.tsv"] if plan.inputs else []
    tuned = for_every_task(f"{TASK}/tuned/metrics.json") if settings["tune"]["search"] else []
    return [f"{RESULTS}/summary.md", *(trained if settings["train"] else []), *tuned, *predicted]


def dataset_files(wildcards):
    files = plan.dataset_files(wildcards.dataset)
    return f"{DATASET}/fetched.txt" if files is None else files


def encoding_options(wildcards):
    task = settings[wildcards.task]
    return command_options(
        classic=wildcards.method == "classic",
        features=settings["features"],
        window=task["window"],
        **{"rule": task.get("rule")},  # a keyword of Snakemake
    )


def solver_options(wildcards):
    task = settings[wildcards.task]
    return command_options(cost=task["C"], gamma=task["gamma"], centres=task["centres"], seed=settings["seed"])


def search_options(wildcards):
    tune = settings["tune"]
    return command_options(
        search=tune["search"],
        costs=",".join(map(str, tune["C"])),
        gammas=",".join(map(str, tune["gamma"])),
        generations=tune["generations"],
        centres=settings[wildcards.task]["centres"],
        seed=settings["seed"],
        folds=settings["folds"],
    )


def decoder_option(wildcards):
    return command_options(decoder=settings["asa"]["decoder"] if wildcards.get("task") != "ss" else None)


def kernel_mb(wildcards, input):
    """The whole 16-bit kernel and some room, within the budget. A residue takes about 1,200 bytes of input."""
    whole = 2 * (input.size_mb * 2**20 / 1200) ** 2 / 2**20
    return int(min(500 + 1.25 * whole, settings["memory_mb"] or 0.75 * psutil.virtual_memory().available / 2**20))


def solver_mb(wildcards, input):
    return kernel_mb(wildcards, input) + reading_mb(wildcards, input)


def reading_mb(wildcards, input):
    return int(500 + 4 * input.size_mb)


def prediction_models():
    trained = f"{RESULTS}/{next(iter(plan.datasets))}/{settings['methods'][0]}/model.npz"
    return [trained if name == TRAINED else name for name in plan.models]
