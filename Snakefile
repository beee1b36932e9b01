# Cabins: train, cross-validate and predict. config.yaml has the settings.

from snakemake.utils import min_version

min_version("9.0")


configfile: f"{workflow.basedir}/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/recipes.smk"
include: "workflow/rules/examples.smk"


rule all:
    default_target: True
    input:
        targets(),
