# The worked examples of the SVM toolkit: `snakemake --cores 2 examples`.


rule examples:
    input:
        expand(f"{RESULTS}/examples/{{example}}/table.md", example=EXAMPLE_NAMES),


rule worked_example:
    output:
        page=f"{RESULTS}/examples/{{example}}/table.md",
        table=f"{RESULTS}/examples/{{example}}/table.tsv",
    log:
        f"{RESULTS}/logs/{{example}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        seed=settings["seed"],
        folder=subpath(output.page, parent=True),
        algorithm=ALGORITHM,
    shell:
        "cabins svm example {wildcards.example} --seed {params.seed} -o {params.folder:q} 2>&1 | tee {log:q}"
