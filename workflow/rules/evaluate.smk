# From held-out scores to tables and the report.


rule decode:
    input:
        f"{TASK}/steps/scores.npz",
    output:
        f"{TASK}/steps/decoded.npz",
    log:
        f"{TASK}/logs/decode.log",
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
        "cabins step decode {input:q} {params.decoder} -o {output:q} 2>&1 | tee {log:q}"


rule evaluate:
    input:
        f"{TASK}/steps/decoded.npz",
    output:
        metrics=f"{TASK}/metrics.json",
        tables=report(f"{TASK}/tables.md", category="Cross-validation", subcategory="{dataset}"),
    log:
        f"{TASK}/logs/evaluate.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    params:
        folder=subpath(output.metrics, parent=True),
    shell:
        "cabins step evaluate {input:q} -o {params.folder:q} 2>&1 | tee {log:q}"


rule test:
    input:
        test=parsed("test"),
        training=f"{DATASET}/dataset.npz",
        model=f"{TASK}/steps/trained.npz",
    output:
        metrics=f"{TASK}/on/{{test}}/metrics.json",
        tables=report(f"{TASK}/on/{{test}}/tables.md", category="Test sets", subcategory="{test}"),
    log:
        f"{TASK}/logs/test_{{test}}.log",
    conda:
        ENVIRONMENT
    threads: 32
    resources:
        mem_mb=mem_mb(encoding),
        runtime=runtime(encoding),
    params:
        decoder=decoder_option,
        folder=subpath(output.metrics, parent=True),
    shell:
        "cabins step test {input.test:q} {input.training:q} {input.model:q} {params.decoder} --threads {threads}"
        " -o {params.folder:q} 2>&1 | tee {log:q}"


rule summarise:
    input:
        runs(),
    output:
        page=report(f"{RESULTS}/summary.md", category="Summary"),
        table=f"{RESULTS}/summary.tsv",
        latex=f"{RESULTS}/summary.tex",
    log:
        f"{RESULTS}/logs/summarise.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    params:
        folders=lambda wildcards, input: list(map(os.path.dirname, input)),
    shell:
        "cabins step summarise {params.folders:q} -o {output.page:q} 2>&1 | tee {log:q}"


rule write_report:
    input:
        runs(),
    output:
        report(f"{RESULTS}/report.html", category="Summary"),
    log:
        f"{RESULTS}/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=mem_mb(reading),
        runtime=runtime(reading),
    params:
        folders=lambda wildcards, input: list(map(os.path.dirname, input)),
    shell:
        "cabins report {params.folders:q} -o {output:q} 2>&1 | tee {log:q}"
