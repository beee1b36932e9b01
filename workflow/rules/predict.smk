# A model to keep, and predictions for the user's own files.


rule assemble_model:
    input:
        expand(f"{TASK}/steps/trained.npz", task=settings["tasks"], allow_missing=True),
    output:
        f"{METHOD}/model.npz",
    log:
        f"{METHOD}/logs/assemble_model.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=10,
    params:
        decoder=decoder_option,
    shell:
        "cabins step assemble {input:q} {params.decoder} -o {output:q} 2>&1 | tee {log:q}"


# Status 1 means that some records were named and skipped, and the rest written.
rule predict:
    input:
        files=plan.input_files(),
        models=[model for model in prediction_models() if model not in SHIPPED],
    output:
        residues=f"{RESULTS}/predictions/residues.tsv",
        proteins=f"{RESULTS}/predictions/proteins.tsv",
    log:
        f"{RESULTS}/logs/predict.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=reading_mb,
        runtime=120,
    params:
        inputs=plan.inputs,
        models=[f"--model={model}" for model in prediction_models()],
        options=command_options(tasks=",".join(settings["tasks"]), decoder=settings["asa"]["decoder"]),
        folder=subpath(output.residues, parent=True),
        algorithm=ALGORITHM,
    shell:
        "(cabins predict {params.inputs:q} {params.models:q} {params.options} --threads {threads}"
        " -o {params.folder:q} || test $? = 1) 2>&1 | tee {log:q}"
