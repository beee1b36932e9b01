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
        mem_mb=solver_mb,
        runtime=120,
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
        mem_mb=solver_mb,
        runtime=240,
    params:
        options=solver_options,
        folds=command_options(folds=settings["folds"]),
    shell:
        "cabins step cv {input:q} {params.options} {params.folds} --threads {threads} -o {output:q}"
        " 2>&1 | tee {log:q}"


rule tune:
    input:
        f"{TASK}/steps/features.npz",
    output:
        metrics=f"{TASK}/tuned/metrics.json",
        search=f"{TASK}/tuned/search.tsv",
        picture=f"{TASK}/tuned/search.png",
    log:
        f"{TASK}/logs/tune.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=solver_mb,
        runtime=1440,
    params:
        options=search_options,
        decoder=decoder_option,
        folder=subpath(output.metrics, parent=True),
    shell:
        "cabins step tune {input:q} {params.options} {params.decoder} --threads {threads}"
        " -o {params.folder:q} 2>&1 | tee {log:q}"
