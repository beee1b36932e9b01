# Models joined from parts that learn from different datasets, as the shipped ones are.


rule train_part:
    input:
        lambda wildcards: plan.dataset_files(recipe_part(wildcards)["dataset"]) or [],
    output:
        f"{RESULTS}/models/steps/{{recipe}}_{{part}}.npz",
    log:
        f"{RESULTS}/models/logs/{{recipe}}_{{part}}.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=lambda wildcards, attempt: attempt * int(settings["memory_mb"] or 16000),
        runtime=lambda wildcards, attempt: attempt * 240,
    params:
        options=lambda wildcards: command_options(**recipe_part(wildcards), seed=settings["seed"]),
        algorithm=ALGORITHM,
    shell:
        "cabins train {params.options} --threads {threads} -o {output:q} 2>&1 | tee {log:q}"


rule join_parts:
    input:
        lambda wildcards: expand(
            f"{RESULTS}/models/steps/{{recipe}}_{{part}}.npz",
            part=range(len(plan.recipes[wildcards.recipe])),
            **wildcards,
        ),
    output:
        f"{RESULTS}/models/{{recipe}}.npz",
    log:
        f"{RESULTS}/models/logs/{{recipe}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    shell:
        "cabins step assemble {input:q} -o {output:q} 2>&1 | tee {log:q}"
