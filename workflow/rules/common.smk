# The checked settings, and the functions that the rules use.

import os
import re
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

sys.path.insert(0, workflow.basedir)
import bioscripts
from bioscripts.cli import needs
from bioscripts.cli.config import TRAINED, Plan, command_options
from bioscripts.cli.svm import EXAMPLE_NAMES
from bioscripts.errors import CabinsError
from bioscripts.io.psiblast import index_files
from bioscripts.models.names import SHIPPED

try:
    plan = Plan(config, workflow.configfiles, workflow.basedir)
    INPUT_FILES, SHARDS = plan.input_files(), range(plan.shard_count())
    DATABASES = {db: index_files(db)[1] for db in (plan.config["db"], plan.config["predict"]["db"]) if db}
except CabinsError as error:
    print(f"error: {error}", file=sys.stderr, flush=True)
    os._exit(2)  # Snakemake would add a traceback to any exception, SystemExit included

settings = plan.config

# Raise this when a change to bioscripts changes results: Snakemake cannot see such changes.
ALGORITHM = 2
RESULTS = os.path.normpath(settings["results"])
DATASET = f"{RESULTS}/{{dataset}}"
METHOD = f"{DATASET}/{{method}}"
TASK = f"{METHOD}/{{task}}"
PREDICTIONS = f"{RESULTS}/predictions"
SHARD = f"{PREDICTIONS}/steps/{{shard}}"
ENVIRONMENT = f"{workflow.basedir}/envs/cabins.yaml"
SEARCH_ENVIRONMENT = f"{workflow.basedir}/envs/search.yaml"
SOURCES = {**plan.tests, **plan.datasets}


def code_folder():
    """For PYTHONPATH: rules run this code, whether or not it is installed. A conda job must not see its neighbours."""
    package = Path(bioscripts.__file__).parent
    if not USES_CONDA or package.parent == Path(workflow.basedir):
        return workflow.basedir
    link = Path(".snakemake", "cabins", re.sub(r"\W", "_", str(package))[-200:], package.name).absolute()
    if not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(package)
    return link.parent


USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
# These are no parameters of the rules, because other values are no reason to train again.
VARIABLES = [f"PYTHONPATH={code_folder()}", f"CABINS_MEMORY_MB={settings['memory_mb'] or ''}"]
VARIABLES += [f"CABINS_WEIGHTS={settings['weights']}"] if settings["weights"] else []
PYTHON = "python" if USES_CONDA else sys.executable
COMMAND = re.sub("[{}]", r"\g<0>\g<0>", shlex.join(["env", *VARIABLES, PYTHON, "-P", "-m", "bioscripts"]))
shell.prefix('set -euo pipefail; cabins() {{ %s "$@"; }}; ' % COMMAND)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=one_of(SOURCES),
    test=one_of(plan.tests),
    method="default|classic",
    task=one_of(plan.tasks),
    example=one_of(EXAMPLE_NAMES),
    recipe=one_of(plan.recipes),
    shard=r"\d+",
    part=r"\d+",


def for_every_task(pattern):
    return expand(pattern, dataset=plan.datasets, method=settings["methods"], task=plan.tasks)


def runs():
    """The metrics of everything that is scored."""
    kinds = ["", *(["tuned/"] if settings["tune"]["search"] else []), *(f"on/{test}/" for test in plan.tests)]
    return [f"{folder}/{kind}metrics.json" for folder in for_every_task(TASK) for kind in kinds]


def targets():
    trained = expand(f"{METHOD}/model.npz", dataset=plan.datasets, method=settings["methods"])
    return [
        *([f"{RESULTS}/summary.md", f"{RESULTS}/report.html"] if plan.datasets else []),
        *(trained if settings["train"] else []),
        *([f"{PREDICTIONS}/residues.tsv"] if plan.inputs else []),
        *expand(f"{RESULTS}/models/{{recipe}}.npz", recipe=plan.recipes),
    ]


def dataset_source(wildcards):
    return (
        f"{RESULTS}/{wildcards.dataset}/built"
        if plan.is_structures(SOURCES[wildcards.dataset])
        else SOURCES[wildcards.dataset]
    )


def dataset_files(wildcards):
    if plan.is_structures(SOURCES[wildcards.dataset]):
        return [f"{DATASET}/built/sequences.fasta", f"{DATASET}/built/residues.tsv"]
    files = plan.dataset_files(SOURCES[wildcards.dataset])
    return f"{DATASET}/fetched.txt" if files is None else files


def parsed(wildcard):
    return f"{RESULTS}/{{{wildcard}}}/{'searched' if settings['db'] else 'dataset'}.npz"


def labelling_options():
    chosen = settings["structures"]
    return command_options(
        **{**chosen, "predicted": {True: "yes", False: "no"}.get(chosen["predicted"], chosen["predicted"])}
    )


def encoding_options(wildcards):
    task = plan.section(wildcards.task)
    return command_options(
        classic=wildcards.method == "classic",
        # The classic methods stay as they are, beside a default one with ESM-2.
        features=(
            None if wildcards.method == "classic" and "esm2" in str(settings["features"]) else settings["features"]
        ),
        window=task["window"],
        codings=",".join(task["codings"]) or None,
        split=settings["split"],
        **{"rule": task["rule"]},  # a keyword of Snakemake
    )


def solver_options(wildcards):
    task = plan.section(wildcards.task)
    return command_options(cost=task["C"], gamma=task["gamma"], centres=task["centres"], seed=settings["seed"])


def tuning_options(wildcards):
    return command_options(
        search=settings["tune"]["search"], centres=plan.section(wildcards.task)["centres"], seed=settings["seed"]
    )


def grid_options():
    tune = settings["tune"]
    grid = {"costs": ",".join(map(str, tune["C"])), "gammas": ",".join(map(str, tune["gamma"]))}
    return command_options(**grid, generations=tune["generations"], folds=settings["folds"])


def decoder_option(wildcards):
    return command_options(decoder=plan.section(wildcards.get("task", "asa"))["decoder"])


def prediction_models():
    trained = expand(f"{METHOD}/model.npz", dataset=plan.datasets, method=settings["methods"])
    return [trained[0] if name == TRAINED else name for name in plan.models]


def prediction_options():
    chosen = settings["predict"]
    return command_options(tasks=",".join(chosen["tasks"]) or None, decoder=settings["asa"]["decoder"], db=chosen["db"])


def format_option():
    return command_options(format=",".join(settings["predict"]["formats"]) or None)


def shard_to_predict():
    return f"{SHARD}.{'searched' if settings['predict']['db'] else 'proteins'}"


def asking(need, name):
    """One resource of a rule, from `need(wildcards, input, threads)`. A retry asks for more."""
    return lambda wildcards, input, threads, attempt: int(attempt * getattr(need(wildcards, input, threads), name))


def mem_mb(need):
    return asking(need, "mem_mb")


def runtime(need):
    return asking(need, "runtime")


def reading(wildcards, input, threads):
    return needs.reading(input)


def encoding(wildcards, input, threads):
    return needs.encoding(input, settings["features"], threads)


def fitting(fits):
    return lambda wildcards, input, threads: needs.fitting(
        input[0], fits, plan.section(wildcards.task)["centres"], settings["memory_mb"], threads
    )


def searching(wildcards, input, threads):
    return needs.searching(input[0], threads)


def predicting(wildcards, input, threads):
    return needs.predicting(input.shard, prediction_models(), threads)


def recipe_part(wildcards):
    return plan.recipes[wildcards.recipe][int(wildcards.part)]
