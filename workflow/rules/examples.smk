"""The worked examples of the SVM toolkit: `snakemake --cores 2 examples`."""


rule examples:
    input:
        expand(RESULTS + "/examples/{example}/table.md", example=EXAMPLE_NAMES),


rule worked_example:
    output:
        page=RESULTS + "/examples/{example}/table.md",
        table=RESULTS + "/examples/{example}/table.tsv",
    log:
        RESULTS + "/logs/{example}.log",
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
        "{CABINS} svm example {wildcards.example} --seed {params.seed} -o {params.folder:q} 2>&1 | tee {log:q}"
