"""From held-out scores to tables."""


rule decode:
    input:
        TASK + "/steps/scores.npz",
    output:
        TASK + "/steps/decoded.npz",
    log:
        TASK + "/logs/decode.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=10,
    params:
        decoder=decoder_option,
    shell:
        "{CABINS} step decode {input:q} {params.decoder} -o {output:q} 2>&1 | tee {log:q}"


rule evaluate:
    input:
        TASK + "/steps/decoded.npz",
    output:
        metrics=TASK + "/metrics.json",
        tables=TASK + "/tables.md",
        residues=TASK + "/residues.tsv",
    log:
        TASK + "/logs/evaluate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_mb,
        runtime=10,
    params:
        folder=subpath(output.metrics, parent=True),
    shell:
        "{CABINS} step evaluate {input:q} -o {params.folder:q} 2>&1 | tee {log:q}"


rule summarise:
    input:
        for_every_task(TASK + "/metrics.json"),
    output:
        RESULTS + "/summary.md",
    log:
        RESULTS + "/logs/summarise.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    shell:
        "{CABINS} step summarise {input:q} -o {output:q} 2>&1 | tee {log:q}"
