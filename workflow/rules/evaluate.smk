# From held-out scores to tables.


rule decode:
    input:
        f"{TASK}/steps/scores.npz",
    output:
        f"{TASK}/steps/decoded.npz",
    log:
        f"{TASK}/logs/decode.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=10,
    params:
        decoder=decoder_option,
    shell:
        "cabins step decode {input:q} {params.decoder} -o {output:q} 2>&1 | tee {log:q}"


rule evaluate:
    input:
        f"{TASK}/steps/decoded.npz",
    output:
        metrics=f"{TASK}/metrics.json",
        tables=f"{TASK}/tables.md",
        residues=f"{TASK}/residues.tsv",
    log:
        f"{TASK}/logs/evaluate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=10,
    params:
        folder=subpath(output.metrics, parent=True),
    shell:
        "cabins step evaluate {input:q} -o {params.folder:q} 2>&1 | tee {log:q}"


rule summarise:
    input:
        for_every_task(f"{TASK}/metrics.json"),
    output:
        f"{RESULTS}/summary.md",
    log:
        f"{RESULTS}/logs/summarise.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    shell:
        "cabins step summarise {input:q} -o {output:q} 2>&1 | tee {log:q}"
