# Predictions for the user's own files, in shards.


rule split:
    input:
        INPUT_FILES,
    output:
        expand(f"{SHARD}.proteins", shard=SHARDS),
    log:
        f"{RESULTS}/logs/split.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=runtime(reading),
    params:
        inputs=plan.inputs,
        options=command_options(
            input_format=settings["predict"]["input_format"],
            format="a3m" if "a3m" in settings["predict"]["formats"] else None,
        ),
        shards=lambda wildcards, output: [f"--into={path}" for path in output],
        algorithm=ALGORITHM,
    shell:
        "cabins step split {params.inputs:q} {params.options} {params.shards:q} 2>&1 | tee {log:q}"


rule search:
    input:
        shard=f"{SHARD}.proteins",
        index=DATABASES.get(settings["predict"]["db"], []),
    output:
        f"{SHARD}.searched",
    log:
        f"{RESULTS}/logs/search_{{shard}}.log",
    conda:
        SEARCH_ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(searching),
        runtime=runtime(searching),
    params:
        db=settings["predict"]["db"],
    shell:
        "cabins step search {input.shard:q} --db={params.db:q} --threads {threads} -o {output:q} 2>&1 | tee {log:q}"


rule predict:
    input:
        shard=shard_to_predict(),
        models=[model for model in prediction_models() if model not in SHIPPED],
    output:
        f"{SHARD}.predicted",
    log:
        f"{RESULTS}/logs/predict_{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(predicting),
        runtime=runtime(predicting),
    params:
        models=[f"--model={model}" for model in prediction_models()],
        options=prediction_options(),
    shell:
        "cabins step predict {input.shard:q} {params.models:q} {params.options} --threads {threads} -o {output:q}"
        " 2>&1 | tee {log:q}"


rule merge:
    input:
        shards=expand(shard_to_predict(), shard=SHARDS),
        predicted=expand(f"{SHARD}.predicted", shard=SHARDS),
    output:
        residues=f"{PREDICTIONS}/residues.tsv",
        proteins=report(f"{PREDICTIONS}/proteins.tsv", category="Predictions"),
    log:
        f"{RESULTS}/logs/merge.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=runtime(reading),
    params:
        shards=lambda wildcards, input: [f"--shard={path}" for path in input.shards],
        predicted=lambda wildcards, input: [f"--predicted={path}" for path in input.predicted],
        formats=format_option(),
        folder=subpath(output.residues, parent=True),
    shell:
        "cabins step merge {params.shards:q} {params.predicted:q} {params.formats} -o {params.folder:q} 2>&1 | tee {log:q}"
