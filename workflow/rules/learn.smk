"""The rules that fit SVMs. Each takes every core, because its fits share one kernel in memory."""


rule train:
    input:
        TASK + "/steps/features.npz",
    output:
        TASK + "/steps/trained.npz",
    log:
        TASK + "/logs/train.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=solver_mb,
        runtime=120,
    params:
        options=solver_options,
    shell:
        "{CABINS} step train {input:q} {params.options} --threads {threads} {BUDGET} -o {output:q} 2>&1 | tee {log:q}"


rule cross_validate:
    input:
        TASK + "/steps/features.npz",
    output:
        TASK + "/steps/scores.npz",
    log:
        TASK + "/logs/cross_validate.log",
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
        "{CABINS} step cv {input:q} {params.options} {params.folds} --threads {threads} {BUDGET} -o {output:q}"
        " 2>&1 | tee {log:q}"


rule tune:
    input:
        TASK + "/steps/features.npz",
    output:
        metrics=TASK + "/tuned/metrics.json",
        search=TASK + "/tuned/search.tsv",
        picture=TASK + "/tuned/search.png",
    log:
        TASK + "/logs/tune.log",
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
        "{CABINS} step tune {input:q} {params.options} {params.decoder} --threads {threads} {BUDGET}"
        " -o {params.folder:q} 2>&1 | tee {log:q}"
