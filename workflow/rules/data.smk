# From a dataset's files to the windows that the SVMs see.


rule fetch:
    output:
        f"{DATASET}/fetched.txt",
    log:
        f"{DATASET}/logs/fetch.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        "cabins dataset fetch {wildcards.dataset:q} 2>&1 >{output:q} | tee {log:q}"


rule parse_profiles:
    input:
        dataset_files,
    output:
        f"{DATASET}/dataset.npz",
    log:
        f"{DATASET}/logs/parse.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=30,
    params:
        source=lambda wildcards: plan.datasets[wildcards.dataset],
        algorithm=ALGORITHM,
    shell:
        "cabins step parse --dataset {params.source:q} -o {output:q} 2>&1 | tee {log:q}"


rule encode:
    input:
        f"{DATASET}/dataset.npz",
    output:
        f"{TASK}/steps/features.npz",
    log:
        f"{TASK}/logs/encode.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards, input: int(500 + 15 * input.size_mb),
        runtime=10,
    params:
        options=encoding_options,
    shell:
        "cabins step encode {input:q} --task {wildcards.task} {params.options} -o {output:q} 2>&1 | tee {log:q}"
