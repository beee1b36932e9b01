# The rules that fit SVMs. Each takes every core, because its fits share one kernel in memory.


rule train:
    input:
        f"{TASK}/steps/features.npz",
    output:
        f"{TASK}/steps/trained.npz",
    log:
        f"{TASK}/logs/train.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(fitting(5)),
        runtime=runtime(fitting(5)),
    params:
        options=solver_options,
    shell:
        "cabins step train {input:q} {params.options} --threads {threads} -o {output:q} 2>&1 | tee {log:q}"


rule cross_validate:
    input:
        f"{TASK}/steps/features.npz",
    output:
        f"{TASK}/steps/scores.npz",
    log:
        f"{TASK}/logs/cross_validate.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(fitting(50)),
        runtime=runtime(fitting(50)),
    params:
        options=solver_options,
        folds=command_options(folds=settings["folds"]),
    shell:
        "cabins step cv {input:q} {params.options} {params.folds} --threads {threads} -o {output:q}"
        " 2>&1 | tee {log:q}"


rule explore:
    input:
        f"{TASK}/steps/features.npz",
    output:
        f"{TASK}/steps/search_{{part}}.json",
    log:
        f"{TASK}/logs/explore_{{part}}.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(fitting(1000)),
        runtime=runtime(fitting(1000)),
    params:
        options=tuning_options,
        grid=grid_options(),
        jobs=settings["tune"]["jobs"],
    shell:
        "cabins step explore {input:q} {params.options} {params.grid} --share {wildcards.part} {params.jobs}"
        " --threads {threads} -o {output:q} 2>&1 | tee {log:q}"


rule tune:
    input:
        f"{TASK}/steps/features.npz",
        expand(f"{TASK}/steps/search_{{part}}.json", part=range(settings["tune"]["jobs"]), allow_missing=True),
    output:
        metrics=f"{TASK}/tuned/metrics.json",
        search=f"{TASK}/tuned/search.tsv",
        picture=report(f"{TASK}/tuned/search.png", category="Tuning"),
    log:
        f"{TASK}/logs/tune.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(fitting(50)),
        runtime=runtime(fitting(50)),
    params:
        options=tuning_options,
        decoder=decoder_option,
        folder=subpath(output.metrics, parent=True),
    shell:
        "cabins step tune {input:q} {params.options} {params.decoder} --threads {threads} -o {params.folder:q}"
        " 2>&1 | tee {log:q}"


rule assemble_model:
    input:
        expand(f"{TASK}/steps/trained.npz", task=plan.tasks, allow_missing=True),
    output:
        f"{METHOD}/model.npz",
    log:
        f"{METHOD}/logs/assemble_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    params:
        decoder=decoder_option,
    shell:
        "cabins step assemble {input:q} {params.decoder} -o {output:q} 2>&1 | tee {log:q}"
