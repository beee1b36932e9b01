# From a dataset's files to the features that the SVMs see.


# Local, because a cluster's nodes often have no network.
rule fetch:
    output:
        f"{DATASET}/fetched.txt",
    log:
        f"{DATASET}/logs/fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "cabins dataset fetch {wildcards.dataset:q} 2>&1 >{output:q} | tee {log:q}"


# Status 1 means that some chains were named and skipped, and the rest written.
rule build_dataset:
    input:
        lambda wildcards: plan.dataset_files(SOURCES[wildcards.dataset]),
    output:
        fasta=f"{DATASET}/built/sequences.fasta",
        labels=f"{DATASET}/built/residues.tsv",
    log:
        f"{DATASET}/logs/build_dataset.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=4000,
        runtime=runtime(reading),
    params:
        source=lambda wildcards: SOURCES[wildcards.dataset],
        options=labelling_options(),
        folder=subpath(output.fasta, parent=True),
    shell:
        "(cabins dataset build {params.source:q} {params.options} --threads {threads} -o {params.folder:q}"
        " || test $? = 1 -a -e {output.fasta:q}) 2>&1 | tee {log:q}"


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
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    params:
        source=dataset_source,
        algorithm=ALGORITHM,
    shell:
        "cabins step parse --dataset {params.source:q} -o {output:q} 2>&1 | tee {log:q}"


rule search_dataset:
    input:
        dataset=f"{DATASET}/dataset.npz",
        index=DATABASES.get(settings["db"], []),
    output:
        f"{DATASET}/searched.npz",
    log:
        f"{DATASET}/logs/search_dataset.log",
    conda:
        SEARCH_ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(searching),
        runtime=runtime(searching),
    params:
        db=settings["db"],
    shell:
        "cabins step profiles {input.dataset:q} --db={params.db:q} --threads {threads} -o {output:q} 2>&1 | tee {log:q}"


rule encode:
    input:
        parsed("dataset"),
    output:
        f"{TASK}/steps/features.npz",
    log:
        f"{TASK}/logs/encode.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(encoding),
        runtime=runtime(encoding),
    params:
        options=encoding_options,
    shell:
        "cabins step encode {input:q} --task {wildcards.task:q} {params.options} --threads {threads} -o {output:q}"
        " 2>&1 | tee {log:q}"
